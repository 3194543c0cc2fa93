#!/usr/bin/env python3
# claude-hooks template: audit-log
from audit_log_hook import respond
from claude_hooks_runtime.hook import run

run(respond)
