#!/usr/bin/env python3
from claude_hooks_runtime.hook import run
from scan_secrets_hook import respond

run(respond)
