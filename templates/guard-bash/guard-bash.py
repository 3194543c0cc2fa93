#!/usr/bin/env python3
# claude-hooks template: guard-bash
from claude_hooks_runtime.hook import run
from guard_bash.hook import respond

run(respond)
