#!/usr/bin/env python3
from claude_hooks_runtime.hook import run
from safe_git_add import respond

run(respond)
