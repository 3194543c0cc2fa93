#!/usr/bin/env python3
# claude-hooks template: run-tests
from claude_hooks_runtime.hook import run
from run_tests_hook import respond

run(respond)
