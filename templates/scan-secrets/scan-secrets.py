#!/usr/bin/env python3
# claude-hooks template: scan-secrets
from claude_hooks_runtime.hook import run
from scan_secrets_hook import respond

run(respond)
