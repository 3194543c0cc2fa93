#!/usr/bin/env python3
# claude-hooks template: typecheck
from claude_hooks_runtime.hook import run
from typecheck_hook import respond

run(respond)
