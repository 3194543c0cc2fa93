#!/usr/bin/env python3
# claude-hooks template: safe-git-add
from claude_hooks_runtime.hook import run
from safe_git_add import respond

run(respond)
