"""Hooks that look like a known fault but work get no error or warning."""

import pytest

from support.diagnosis import findings
from support.twins import (
    AFTER_EDITS,
    BASH,
    EDITS,
    JS,
    JS_READ,
    PY,
    PY_CHECK,
    PY_READ,
    SH,
    SH_CHECK,
    SH_FILE,
    SH_GUARD,
    SH_READ,
    Twins,
)

# fmt: off
# ruff: noqa: E501
SOUND = {
    "optional script": (BASH, '[ ! -x "$CLAUDE_PROJECT_DIR/own.sh" ] || "$CLAUDE_PROJECT_DIR/own.sh"'),
    "git root": (BASH, '"$(git rev-parse --show-toplevel)/.claude/hooks/hook.sh"', SH_GUARD),
    "default for the project": (BASH, '"${CLAUDE_PROJECT_DIR:-.}/.claude/hooks/hook.sh"', SH_GUARD),
    "plugin variable with a default": (BASH, '"${CLAUDE_PLUGIN_ROOT:-$CLAUDE_PROJECT_DIR/.claude}/hooks/hook.sh"', SH_GUARD),
    "fails closed": (BASH, "@ || exit 2", SH_GUARD),
    "status passed on": (BASH, "@; code=$?; date >> /dev/null; exit $code", SH_GUARD),
    "behind timeout and tee": (BASH, "tee /dev/null | timeout 5 @", SH_GUARD),
    "given a path": (AFTER_EDITS, '@ "$(jq -r .tool_input.file_path)"', SH + 'touch "$1"'),
    "given a field on stdin": (BASH, "jq .tool_input | @", SH + "CMD=$(jq -r .command)\n" + SH_CHECK),
    "bash in quotes": (BASH, "bash -c 'c=$(jq -r .tool_input.command); [[ $c != sudo* ]] || { echo No >&2; exit 2; }'"),
    "xargs by line": (AFTER_EDITS, "jq -r .tool_input.file_path | tr '\\n' '\\0' | xargs -0 touch"),
    "braces of jq": (BASH, "jq -c '{command: .tool_input.command, at: now}' >> \"$CLAUDE_PROJECT_DIR/calls.log\""),
    "jq on another file": ("Stop", "@", SH + 't=$(jq -r .transcript_path)\njq -r .message.role "$t" > /dev/null\ntail -1 "$t" | jq -r .type > /dev/null'),
    "fallback fields": (EDITS, "@", SH + "jq -r '.tool_input.file_path // .tool_input.path // .file // empty' > /dev/null"),
    "fallback variable": (BASH, "@", SH + 'CMD=${CLAUDE_TOOL_INPUT:-$(jq -r .tool_input.command)}\n' + SH_CHECK),
    "own variable of that name": (BASH, "@", SH + 'TOOL_INPUT=$(cat)\nCMD=$(jq -r .tool_input.command <<< "$TOOL_INPUT")\n' + SH_CHECK),
    "needs jq": (BASH, "@", SH + 'command -v jq >/dev/null || { echo "jq is required" >&2; exit 1; }\ncd "$CLAUDE_PROJECT_DIR" || exit 1\ncat >/dev/null'),
    "optional tools": ("Notification", "@", SH + "if command -v notify-sendx >/dev/null; then notify-sendx hi; elif [[ $(uname) == Darwin ]]; then osascript -e beep; fi"),
    "own PATH": ("Stop", "@", SH + 'PATH="$HOME/bin:$PATH"\nmytool', (("~/bin/mytool", "#!/bin/sh\n"),)),
    "message by a function": (BASH, "@", SH_READ + 'log() { echo "$*" >&2; }\nif [[ $CMD == rm* ]]; then log "No rm"; exit 2; fi'),
    "group to stderr": (BASH, "@", SH_READ + 'if [[ $CMD == rm* ]]; then\n  { echo "No rm"; echo "Use trash"; } >&2\n  exit 2\nfi'),
    "here-document to stderr": (BASH, "@", SH_READ + "if [[ $CMD == rm* ]]; then\n  cat >&2 <<EOF\nBlocked: $CMD\nEOF\n  exit 2\nfi"),
    "captured echo": (BASH, "@", SH_READ + 'why() { echo "No rm"; }\nif [[ $CMD == rm* ]]; then\n  jq -n --arg r "$(why)" \'{decision: "block", reason: $r}\'\nfi'),
    "escaped by jq": (BASH, "@", SH_READ + '[[ $CMD == rm* ]] || exit 0\necho "{\\"decision\\": \\"block\\", \\"reason\\": $(jq -Rs . <<< "$CMD")}"'),
    "warnings collected": (BASH, "@", SH_READ + 'bad=0\nif [[ $CMD == rm* ]]; then echo "Warning: rm" >&2; bad=1; fi\n[ $bad = 0 ] || exit 2'),
    "loop under set -e": (BASH, "@", SH_READ + 'set -e\necho "$CMD" | while read -r l; do\n  if [[ $l == rm* ]]; then echo No >&2; exit 2; fi\ndone\nexit 0'),
    "words on purpose": (BASH, "@", SH_READ + 'set -f\nfor word in $CMD; do [ "$word" != sudo ] || { echo No >&2; exit 2; }; done'),
    "terminal if there is one": ("Notification", "@", SH + "{ printf '\\a' > /dev/tty; } 2>/dev/null || true"),
    "marker file": ("Stop", "@", SH + '[ -f "$CLAUDE_PROJECT_DIR/asked" ] && exit 0\ntouch "$CLAUDE_PROJECT_DIR/asked"\necho "Review it" >&2\nexit 2'),
    "posix sh": (BASH, "@", "hook.sh\n#!/bin/sh\nf() { local a; a=$((1 + 2)); [ \"${a#x}\" = \"${#a}\" ]; }\nf\ngrep -q '[[:space:]]sudo' && { echo No >&2; exit 2; }\nexit 0"),
    "linter feedback": (AFTER_EDITS, "@", SH_FILE + 'out=$(grep -n TODO "$FILE") || exit 0\necho "$out" >&2\nexit 2'),
    "tool that is banned": ("PreToolUse WebFetch", "echo 'Use the docs server' >&2; exit 2"),
    "several events": ("Stop", "@", PY + "d = json.load(sys.stdin)\nif d['hook_event_name'] == 'PreToolUse':\n    print(json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', 'permissionDecision': 'ask', 'permissionDecisionReason': d['tool_name']}}))"),
    "bad input exits 1": (BASH, "@", PY + "try:\n    d = json.load(sys.stdin)\nexcept json.JSONDecodeError as e:\n    print(f'Error: invalid input: {e}', file=sys.stderr)\n    sys.exit(1)\ncmd = d.get('tool_input', {}).get('command')\nif not cmd:\n    sys.exit(1)"),
    "both spellings": (BASH, "@", PY + "d = json.load(sys.stdin)\ni = d.get('tool_input') or d.get('toolInput') or {}\ncmd = i.get('command', i.get('cmd', ''))\n" + PY_CHECK),
    "name used again": ("Stop", "@", PY + "data = json.load(sys.stdin)\nfor line in open(data['transcript_path']):\n    data = json.loads(line)\n    data.get('type')"),
    "answer built in steps": (BASH, "@", PY_READ + "out = {'hookSpecificOutput': {}}\nout['hookSpecificOutput']['hookEventName'] = 'PreToolUse'\nif 'rm' in cmd:\n    out['hookSpecificOutput'].update(permissionDecision='deny', permissionDecisionReason='No')\nprint(json.dumps(out))"),
    "answers in branches": (BASH, "@", PY_READ + "def main():\n    if 'rm' in cmd:\n        print(json.dumps({'decision': 'block', 'reason': 'No'}))\n        return\n    print(json.dumps({}))\nmain()"),
    "quoted for the shell": (AFTER_EDITS, "@", PY + "import shlex\np = json.load(sys.stdin)['tool_input']['file_path']\nos.system(f'test -e {shlex.quote(p)}')"),
    "lower case on purpose": (BASH, "@", PY_READ + "if data['tool_name'].lower() != 'bash':\n    sys.exit(0)"),
    "relative on purpose": (EDITS, "@", PY + "p = json.load(sys.stdin)['tool_input']['file_path']\np = os.path.relpath(p)\nif p.startswith('vendor/'):\n    print('No', file=sys.stderr)\n    sys.exit(2)"),
    "class": (BASH, "@", PY + "class Guard:\n    def run(self):\n        self.event = json.load(sys.stdin)\n        return 0\n    def fail(self):\n        print('Blocked', file=sys.stderr)\n        sys.exit(2)\nsys.exit(Guard().run())"),
    "crlf in python": (BASH, "python3 @", "hook.py\nimport sys\r\nsys.stdin.read()\r"),
    "regex exec": (BASH, "@", JS_READ + "const re = /sudo/;\nconst { command = '' } = event.tool_input;\nif (re.exec(command) || command.trim().length > 9999) { console.error('No'); process.exit(2); }"),
    "promise": (BASH, "@", JS + "async function main() {\n  const parts = [];\n  for await (const part of process.stdin) parts.push(part);\n  const input = JSON.parse(Buffer.concat(parts).toString());\n  if (input.tool_input?.command?.includes('sudo')) process.stdout.write(JSON.stringify({decision: 'block', reason: 'No'}) + '\\n');\n}\nmain().catch((e) => { console.error(e); process.exit(1); });"),
    "short circuit": ("UserPromptSubmit", "@", JS_READ + "const stop = () => { console.error('No'); process.exit(2); };\n/forbidden/.test(event.prompt) && stop();"),
    "only the root": (BASH, "@", SH_READ + 'case $CMD in *"rm -rf /" | *"rm -rf ~"*) echo No >&2; exit 2;; esac'),
    "rm in one folder": (BASH, "@", PY_READ + "if 'rm -rf' in cmd and 'src' in cmd:\n    print('No', file=sys.stderr)\n    sys.exit(2)"),
    "rm with exceptions": (BASH, "@", SH_READ + '[[ $CMD == *src* ]] || exit 0\nif [[ $CMD == *"rm -rf"* ]]; then echo No >&2; exit 2; fi'),
    "progress on stderr": ("SessionStart", "@", SH + 'echo "Preparing..." >&2\nmkdir -p "$CLAUDE_PROJECT_DIR/out"'),
    "two exports": ("SessionStart", "echo 'export A=1 B=2 # both' >> \"$CLAUDE_ENV_FILE\""),
    "unknown tool": ("PreToolUse mcp__db__.*", "@", PY + "json.load(sys.stdin)['tool_input']['sql']"),
}
# fmt: on


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_hook_is_left_alone(world, name):
    made = findings(world, Twins("", *SOUND[name]).files(healthy=True), run=True)
    assert [(found.rule.name, found.problem.message) for found in made if found.severity != "note"] == []
