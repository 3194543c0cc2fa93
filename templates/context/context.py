#!/usr/bin/env python3
# claude-hooks template: context
from claude_hooks_runtime.hook import run
from context_hook import respond

run(respond)
