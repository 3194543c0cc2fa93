#!/usr/bin/env python3
from audit_log_hook import respond
from claude_hooks_runtime.hook import run

run(respond)
