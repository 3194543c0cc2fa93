#!/usr/bin/env python3
from claude_hooks_runtime.hook import run
from guard_bash.hook import respond

run(respond)
