#!/usr/bin/env python3
from claude_hooks_runtime.hook import run
from notify_hook import respond

run(respond)
