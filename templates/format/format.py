#!/usr/bin/env python3
from claude_hooks_runtime.hook import run
from format_hook import respond

run(respond)
