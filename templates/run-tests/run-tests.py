#!/usr/bin/env python3
from claude_hooks_runtime.hook import run
from run_tests_hook import respond

run(respond)
