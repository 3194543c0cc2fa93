"""Shell commands, and why each fails in PowerShell. tests/windows checks these verdicts against PowerShell 7."""

SCRIPT = ".claude/hooks/check.py"

FAILING = {
    f'"$CLAUDE_PROJECT_DIR"/{SCRIPT}': "as a value",
    f'"${{CLAUDE_PROJECT_DIR}}/{SCRIPT}"': "as a value",
    f"$CLAUDE_PROJECT_DIR/{SCRIPT}": "as a value",
    f'python "$CLAUDE_PROJECT_DIR/{SCRIPT}"': "$CLAUDE_PROJECT_DIR is empty",
    f"if [ -f {SCRIPT} ]; then python {SCRIPT}; fi": "sh's if",
    f"for f in {SCRIPT}; do python $f; done": "sh's for",
    f"[ -f {SCRIPT} ] && python {SCRIPT}": "has no [",
    f"test -f {SCRIPT} && python {SCRIPT}": "has no test",
    f"MODE=strict python {SCRIPT}": "MODE=",
    f"python {SCRIPT} < {SCRIPT}": "redirection <",
    f"python {SCRIPT} >&2": "redirection >&2",
    f"bash -c 'python {SCRIPT}'": "has no bash",
}

WORKING = [
    f"python {SCRIPT}",
    f'python "${{CLAUDE_PROJECT_DIR}}/{SCRIPT}"',
    f'python "$env:CLAUDE_PROJECT_DIR/{SCRIPT}"',
    f'& python "${{CLAUDE_PROJECT_DIR}}/{SCRIPT}"',
    f"if (Test-Path {SCRIPT}) {{ python {SCRIPT} }}",
    f"python {SCRIPT} 'a < b; if $X' \"--mode=x\"",
    f"echo start; python {SCRIPT} 2>&1",
    f"python {SCRIPT} && echo done",
    f'exec bash "$CLAUDE_PROJECT_DIR"/{SCRIPT}.sh; python "${{CLAUDE_PROJECT_DIR}}/{SCRIPT}"',
]
