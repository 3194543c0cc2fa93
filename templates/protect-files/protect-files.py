#!/usr/bin/env python3
from claude_hooks_runtime.hook import run
from protect_files.hook import respond

run(respond)
