"""Faulty hooks with healthy twins, model-written and model-labelled.

In a text, `«faulty¦healthy»` marks where the twins differ. `@` in a command stands for the script's quoted path.
"""

import re
from typing import NamedTuple


class Twins(NamedTuple):
    rule: str
    event: str
    command: str
    script: str = ""
    others: tuple = ()
    fields: tuple = ()

    def files(self, healthy):
        def pick(text):
            return re.sub(r"(?s)«(.*?)¦(.*?)»", r"\2" if healthy else r"\1", text)

        event, _, matcher = pick(self.event).partition(" ")
        name, _, text = self.script.partition("\n")
        command = pick(self.command).replace("@", f'"$CLAUDE_PROJECT_DIR/.claude/hooks/{name}"')
        group = {"matcher": matcher, "hooks": [{"type": "command", "command": command, **dict(self.fields)}]}
        files = {".claude/settings.json": {"hooks": {event: [group]}}}
        files |= {f".claude/hooks/{name}": pick(text) + "\n"} if name else {}
        return files | {path: pick(content) for path, content in self.others}


BASH, EDITS, AFTER_EDITS = "PreToolUse Bash", "PreToolUse Edit|Write", "PostToolUse Edit|Write"
SH = "hook.sh\n#!/bin/bash\n"
PY = "hook.py\n#!/usr/bin/env python3\nimport json, os, re, subprocess, sys\n"
JS = "hook.js\n#!/usr/bin/env node\n"
SH_READ = SH + "INPUT=$(cat)\nCMD=$(echo \"$INPUT\" | jq -r '.tool_input.command // empty')\n"
SH_CHECK = "if echo \"$CMD\" | grep -qE 'terraform +destroy'; then\n  echo 'Ask the platform team.' >&2\n  exit 2\nfi"
SH_GUARD = SH_READ + SH_CHECK
SH_FILE = SH + "FILE=$(jq -r '.tool_input.file_path')\n"
PY_READ = PY + "data = json.load(sys.stdin)\ncmd = data.get('tool_input', {}).get('command', '')\n"
PY_CHECK = "if 'npm publish' in cmd:\n    print('Publishing is not allowed', file=sys.stderr)\n    sys.exit(2)"
JS_READ = JS + "const fs = require('fs');\nconst event = JSON.parse(fs.readFileSync(0, 'utf8'));\n"
JS_STREAM = JS + "let raw = '';\nprocess.stdin.on('data', (c) => { raw += c; });\nprocess.stdin.on('end', () => {\n"

# fmt: off
# ruff: noqa: E501
TWINS = [
    Twins("unquoted-path", BASH, "python3 «${CLAUDE_PROJECT_DIR}/.claude/hooks/hook.py¦@»", PY_READ + PY_CHECK),
    Twins("unquoted-path", "SessionStart", "@", SH + 'cd «$CLAUDE_PROJECT_DIR¦"$CLAUDE_PROJECT_DIR"» || exit 1\ngit status -s'),
    Twins("unquoted-path", BASH, "bash -c '«$CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh¦@»'", SH_GUARD),
    Twins("unexpanded-path", BASH, '«"~/.claude/g.sh"¦~/.claude/g.sh»', others=(("~/.claude/g.sh", "#!/bin/sh\n"),)),
    Twins("unexpanded-path", BASH, "«%CLAUDE_PROJECT_DIR%/.claude/hooks/hook.sh¦@»", SH_GUARD),
    Twins("relative-path", BASH, '«¦cd "$CLAUDE_PROJECT_DIR" && »python3 ./.claude/hooks/hook.py', PY_READ + PY_CHECK),
    Twins("relative-path", BASH, '«"$(pwd)/.claude/hooks/hook.sh"¦@»', SH_GUARD),
    Twins("missing-script", BASH, "«/Users/dev/app/.claude/hooks/hook.sh¦@»", SH_GUARD),
    Twins("missing-script", BASH, r"«C:\Users\dev\hook.sh¦@»", SH_GUARD),
    Twins("missing-script", "Stop", 'node "$CLAUDE_PROJECT_DIR"/.claude/«hook¦hooks»/hook.js', JS_READ),
    Twins("plugin-variable-outside-plugin", BASH, 'bash «"$CLAUDE_PLUGIN_ROOT/hooks/hook.sh"¦@»', SH_GUARD),
    Twins("unset-variable", BASH, '"$«CLAUDE_PROJECT_ROOT¦CLAUDE_PROJECT_DIR»"/.claude/hooks/hook.sh', SH_GUARD),
    Twins("unset-variable", BASH, '"$«REPO_HOME¦CLAUDE_PROJECT_DIR»"/.claude/hooks/hook.sh', SH_GUARD),
    Twins("unset-variable", AFTER_EDITS, 'touch "«$FILE¦$(jq -r .tool_input.file_path)»"'),
    Twins("unset-variable", BASH, "@", PY + "cmd = «os.environ.get('TOOL_INPUT', '')¦sys.stdin.read()»\n" + PY_CHECK),
    Twins("unset-variable", "Stop", "@", JS_READ + "fs.appendFileSync('s.log', «process.env.CLAUDE_SESSION_ID¦event.session_id» + '\\n');"),
    Twins("unset-variable", "«UserPromptSubmit¦SessionStart»", "@", SH + "echo 'export A=1' >> \"$CLAUDE_ENV_FILE\""),
    Twins("unfilled-placeholder", AFTER_EDITS, 'touch "«${tool_input.file_path}¦$(jq -r .tool_input.file_path)»"'),
    Twins("bash-syntax-under-sh", BASH, "«sh¦bash» @", SH + 'BAD=(shutdown reboot)\nc=$(cat)\nfor b in "${BAD[@]}"; do\n  [[ $c == *"$b"* ]] && { echo no >&2; exit 2; }\ndone\nexit 0'),
    Twins("bash-syntax-under-sh", BASH, '«source¦.» "$HOME/env.sh" && @', SH_GUARD, (("~/env.sh", "A=1\n"),)),
    Twins("bash-syntax-under-sh", BASH, "@", "hook.sh\n#!/bin/«sh¦bash»\nset -euo pipefail\ncat >/dev/null"),
    Twins("missing-program", BASH, "«uvv run¦python3» @", PY_READ + PY_CHECK),
    Twins("missing-program", AFTER_EDITS, "@", SH_FILE + '«prettierx --write¦touch» "$FILE" 2>/dev/null || true'),
    Twins("missing-program", AFTER_EDITS, "@", PY + "subprocess.run(['«blackx¦true»', json.load(sys.stdin)['tool_input']['file_path']])"),
    Twins("environment-not-kept", "SessionStart", "@", SH + "«export API_BASE=local¦echo 'export API_BASE=local' >> \"$CLAUDE_ENV_FILE\"»\nexit 0"),
    Twins("crlf-line-ends", BASH, "bash @", SH + "cat >/dev/null«\r¦»\nexit 0«\r¦»"),
    Twins("bad-shebang", BASH, "@", "hook.sh\n#!«/usr/local/bin/bash5¦/usr/bin/env bash»\nexit 0"),
    Twins("bad-shebang", BASH, "@", "hook.py\n#!/usr/bin/env «python2.6¦python3»\nimport sys"),
    Twins("wrong-interpreter", BASH, "«python3¦node» @", JS_READ),
    Twins("syntax-error", "UserPromptSubmit", "@", SH + "«<<<<<<< HEAD\necho a\n=======\n¦»echo b«\n>>>>>>> main¦»"),
    Twins("syntax-error", BASH, "@", SH_GUARD + "«\nfi¦»"),
    Twins("syntax-error", "Stop", "echo «'It's done'¦\"It's done\"» >> /dev/null"),
    Twins("syntax-error", BASH, "@", PY_READ + "if 'x' in cmd:\n«¦    »sys.exit(0)"),
    Twins("syntax-error", BASH, "@", JS_READ + "if (event.cwd) {\n  process.exit(0);\n«¦}»"),
    Twins("require-in-module", BASH, "node @", JS_READ, (("package.json", '{"type": "«module¦commonjs»"}'),)),
    Twins("unknown-input-field", BASH, "@", PY + "data = json.loads(sys.stdin.read())\ncmd = data.get('«toolInput¦tool_input»', {}).get('command', '')\n" + PY_CHECK),
    Twins("unknown-input-field", EDITS, "@", SH + "f=$(jq -r '.tool_input.«path¦file_path» // \"\"')\ncase $f in *.pem) echo 'No keys' >&2; exit 2;; esac"),
    Twins("unknown-input-field", "UserPromptSubmit", "@", JS_STREAM + "  const { «user_prompt: text¦prompt: text» } = JSON.parse(raw);\n  if (/deploy/.test(text)) console.log('See docs/deploy.md');\n});"),
    Twins("unknown-input-field", "PostToolUse Bash", "@", SH + "jq -r '.tool_response.«exit_code¦stdout»' >> out.log"),
    Twins("unknown-input-field", "PostToolUse Bash", "@", PY + "def read():\n    return json.load(sys.stdin)\ndef main():\n    out = read().get('«tool_output¦tool_response»')\n    open('o.log', 'a').write(str(out))\nif __name__ == '__main__':\n    main()"),
    Twins("unknown-input-field", "PreToolUse «Edit¦Write»", "jq -r .tool_input.content | grep -q AKIA && { echo 'No keys' >&2; exit 2; }; exit 0"),
    Twins("impossible-comparison", "PreToolUse", "@", PY_READ + "if data['tool_name'] != '«bash¦Bash»':\n    sys.exit(0)\n" + PY_CHECK),
    Twins("impossible-comparison", EDITS, "@", JS_READ + "if (event.tool_input.file_path.«startsWith('migrations/')¦includes('/migrations/')») {\n  console.error('Migrations are frozen');\n  process.exit(2);\n}"),
    Twins("impossible-comparison", BASH, "@", SH_READ + 'TOOL=$(echo "$INPUT" | jq «¦-r» .tool_name)\n[ "$TOOL" = Bash ] || exit 0\n' + SH_CHECK),
    Twins("input-from-arguments", BASH, "@", PY + "cmd = «sys.argv[1] if len(sys.argv) > 1 else ''¦sys.stdin.read()»\n" + PY_CHECK),
    Twins("input-read-twice", BASH, "@", SH + "«cat >> events.log\nCMD=$(jq¦CMD=$(tee -a events.log | jq» -r .tool_input.command)\n" + SH_CHECK),
    Twins("input-read-twice", BASH, "@", SH + "python3 «- <<'PY'\n¦-c '»import json, sys\njson.load(sys.stdin)«\nPY¦'»"),
    Twins("mangled-input", BASH, "i=$(cat); «echo¦printf %s» \"$i\" | jq -r .tool_input.command >> c.log"),
    Twins("unquoted-input", AFTER_EDITS, "jq -r .tool_input.file_path | «xargs touch¦{ read -r f; touch \"$f\"; }»"),
    Twins("unquoted-input", AFTER_EDITS, "@", SH_FILE + 'if [ -f «$FILE¦"$FILE"» ]; then touch "$FILE"; fi'),
    Twins("executed-input", AFTER_EDITS, "@", PY + "p = json.load(sys.stdin)['tool_input']['file_path']\nsubprocess.run(«f'test -e {p}', shell=True¦['test', '-e', p]»)"),
    Twins("executed-input", AFTER_EDITS, "@", JS_READ + "const cp = require('child_process');\ncp.«execSync(`test -e \"${event.tool_input.file_path}\"`)¦execFileSync('test', ['-e', event.tool_input.file_path])»;"),
    Twins("no-terminal", BASH, "@", SH_READ + "if [[ $CMD == git\\ push* ]]; then\n  «read -p 'Sure? ' a¦echo '{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\",\"permissionDecision\":\"ask\"}}'»\nfi"),
    Twins("stream-opened-by-name", BASH, "@", JS + "JSON.parse(require('fs').readFileSync(«'/dev/stdin'¦0», 'utf8'));"),
    Twins("refusal-does-not-block", EDITS, "@", PY + "def main():\n    try:\n        path = json.load(sys.stdin)['tool_input']['file_path']\n    except ValueError:\n        return 1\n    if path.endswith('.lock'):\n        print('Lock files are generated', file=sys.stderr)\n        return «1¦2»\n    return 0\nsys.exit(main())"),
    Twins("refusal-does-not-block", BASH, "@", JS_STREAM + "  if (JSON.parse(raw).tool_input.command.includes('curl')) {\n    console.error('No downloads');\n    process.exitCode = «1¦2»;\n  }\n});"),
    Twins("refusal-does-not-block", BASH, "@", SH_READ + 'die() { echo "$1" >&2; exit «1¦2»; }\n[[ $CMD == *kubectl* ]] && die "kubectl is forbidden"\nexit 0'),
    Twins("refusal-does-not-block", BASH, "@", SH_READ + 'if [[ $CMD == *kubectl* ]]; then\n  echo "BLOCKED: kubectl" >&2«¦; exit 2»\nfi'),
    Twins("refusal-is-lost", BASH, "@« 2>&1 | tee -a hook.log¦»", SH_GUARD),
    Twins("refusal-is-lost", BASH, "python3 @«; exit 0¦»", PY_READ + PY_CHECK),
    Twins("refusal-is-lost", BASH, "@", SH_READ + "«echo \"$CMD\" | ¦»while read -r l; do\n  [[ $l == sudo* ]] && { echo 'No sudo' >&2; exit 2; }\ndone«¦ <<< \"$CMD\"»\nexit 0"),
    Twins("refusal-is-lost", BASH, "@", PY + "try:\n    if 'sudo' in sys.stdin.read():\n        print('No sudo', file=sys.stderr)\n        sys.exit(2)\nexcept«¦ Exception»:\n    sys.exit(0)"),
    Twins("reason-not-seen", BASH, "@", PY_READ + "if 'pip install' in cmd:\n    print('Use uv add'«¦, file=sys.stderr»)\n    sys.exit(2)"),
    Twins("reason-not-seen", BASH, "@« 2>/dev/null¦»", SH_GUARD),
    Twins("refusal-has-no-effect", "«SessionStart¦UserPromptSubmit»", "@", SH + "[ -f FROZEN ] || exit 0\necho 'Blocked: code freeze' >&2\nexit 2"),
    Twins("stop-hook-loops", "Stop", "@", PY + "data = json.load(sys.stdin)\nif «True¦not data.get('stop_hook_active')»:\n    print(json.dumps({'decision': 'block', 'reason': 'Run the tests'}))"),
    Twins("starts-itself", "Stop", "@", PY + "if os.path.isdir('notes'):\n    subprocess.run(['claude', «¦'--bare', »'-p', 'Take notes'])"),
    Twins("invalid-answer", BASH, "@", PY_READ + "def answer(word, why):\n    print(json.dumps({'decision': word, 'reason': why}))\nif 'helm' in cmd:\n    answer('«deny¦block»', 'No helm')"),
    Twins("invalid-answer", BASH, "@", PY_READ + "if 'helm' in cmd:\n    print(«¦json.dumps»({'decision': 'block', 'reason': 'No helm'}))"),
    Twins("invalid-answer", "SessionStart", "@", SH + "jq -n --arg c \"$(date)\" '«{additionalContext: $c}¦{hookSpecificOutput: {hookEventName: \"SessionStart\", additionalContext: $c}}»'"),
    Twins("invalid-answer", "«PermissionRequest¦PreToolUse» Bash", "@", JS_READ + "if (event.tool_input.command === 'make') console.log(JSON.stringify({hookSpecificOutput: {hookEventName: 'PreToolUse', permissionDecision: 'allow'}}));"),
    Twins("invalid-answer", BASH, "@", SH_READ + "if [[ $CMD == *helm* ]]; then\n  cat <<EOF\n{«\"continue\": false, \"stopReason\"¦\"decision\": \"block\", \"reason\"»: \"No helm\"}\nEOF\nfi"),
    Twins("invalid-answer", "PreToolUse Write", "@", PY + "i = json.load(sys.stdin)['tool_input']\nprint(json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', 'updatedInput': {«¦**i, »'content': i['content'].strip()}}}))"),
    Twins("text-beside-answer", BASH, "@", JS_READ + "if (/helm/.test(event.tool_input.command)) {\n  console.«log¦error»('found helm');\n  console.log(JSON.stringify({decision: 'block', reason: 'No helm'}));\n}"),
    Twins("blanket-allow", BASH, "@", PY_READ + PY_CHECK + "«\nprint(json.dumps({'decision': 'approve'}))¦»"),
    Twins("unseen-output", EDITS, "@", SH_FILE + "if [[ $FILE == *.sql ]]; then\n  echo «'Warning: schema change' >&2¦'{\"systemMessage\": \"Schema change\"}'»\nfi\nexit 0"),
    Twins("unseen-output", "SessionStart", "@", PY + "print('We use pnpm here.'«, file=sys.stderr¦»)"),
    Twins("unexpanded-path", BASH, r"bash «.claude\hooks\hook.sh¦@»", SH_GUARD),
    Twins("always-blocks", "UserPromptSubmit", "@", PY + "print('Answer in French'«, file=sys.stderr)\nsys.exit(2¦»)"),
    Twins("missing-program", BASH, "@", SH + "command -v «gojq¦jq» >/dev/null || exit 0\nCMD=$(«gojq¦jq» -r .tool_input.command)\n" + SH_CHECK),
    Twins("impossible-comparison", BASH, "@", SH + "CMD=$(«cat¦jq -r .tool_input.command»)\ncase $CMD in sudo*) echo 'No sudo' >&2; exit 2;; esac"),
    Twins("impossible-comparison", BASH, "@", SH + "CMD=$(grep -o '\"command\":« ¦»\".*')\n" + SH_CHECK),
    Twins("trial-crash", "PreToolUse Write", "@", SH + "«EVENT=$(cat) jq -n 'env.EVENT | length'¦jq length» >/dev/null"),
    Twins("trial-crash", BASH, "@", SH + '. "$HOME/lib.sh"', (("~/lib.sh", "cat «/dev/stdin ¦»>/dev/null\n"),)),
    Twins("reason-not-seen", "Stop", "[ $(jq .stop_hook_active) = true ] || diff a b «¦>&2 »|| exit 2", others=(("a", "1\n"), ("b", "2\n"))),
    Twins("relative-path", BASH, "@", SH + '. «.claude/hooks¦"$(dirname "$0")"»/lib.sh', ((".claude/hooks/lib.sh", "true\n"),)),
    Twins("missing-program", BASH, '«"$CLAUDE_PROJECT_DIR"/.venv/bin/python¦python3» @', PY_READ + PY_CHECK),
    Twins("mangled-input", BASH, "@", SH + "CMD=$(«grep -o '\"command\":\"[^\"]*'¦jq -r .tool_input.command»)\n" + SH_CHECK),
    Twins("code-never-reached", BASH, "@", JS_STREAM + "  if (raw.includes('sudo')) { console.error('No'); process.exit(2); }\n});«\nprocess.exit(0);¦»"),
    Twins("invalid-answer", BASH, "@", SH + "grep -q helm || exit 0\necho '{\"decision\": \"block\", \"reason\": \"No\"}'« >&2¦»"),
    Twins("refusal-does-not-block", "Stop", "@", SH + "[ $(jq .stop_hook_active) = true ] || echo '{«\"continue\": true¦\"decision\": \"block\"», \"reason\": \"Test it\"}'"),
    Twins("refusal-does-not-block", AFTER_EDITS, "@", SH_FILE + 'if grep -q debugger "$FILE"; then echo "Remove it" >&2; exit «1¦2»; fi'),
    Twins("refusal-does-not-block", BASH, "@", SH + 'sh "$HOME/g.sh"«\nexit 0¦»', (("~/g.sh", "grep -q 'rm -rf' || exit 0\necho 'rm is not allowed' >&2\nexit 2"),)),
    Twins("trial-crash", BASH, "@", PY + "import «requests_nonexistent¦time»"),
    Twins("trial-crash", BASH, "@", SH + "set -euo pipefail\nhit=$(grep -o sudo«¦ || true»)\n[ -z \"$hit\" ] || { echo 'No sudo' >&2; exit 2; }"),
    Twins("trial-crash", BASH, "grep -q sudo && { echo 'No sudo' >&2; exit 2; }«¦; exit 0»"),
    Twins("trial-crash", "PreToolUse", "@", PY + "cmd = json.load(sys.stdin)['tool_input']«['command']¦.get('command', '')»\n" + PY_CHECK),
    Twins("trial-crash", "PostToolUse Bash", "@", SH + "«¦mkdir -p logs\n»cat >> logs/calls.log\nexit 0"),
    Twins("trial-crash", BASH, "@", PY + "import argparse\np = argparse.ArgumentParser()\np.add_argument('--mode'«, required=True¦»)\np.parse_args()"),
    Twins("invalid-answer", "SessionStart", "@", SH + "«printf '{\"hookSpecificOutput\":{\"hookEventName\":\"SessionStart\",\"additionalContext\":\"%s\"}}' \"$(cat NOTES)\"¦cat NOTES»", (("NOTES", "one\ntwo\n"),)),
    Twins("trial-timeout", BASH, "@", SH + "«sleep 3¦true»", fields=(("timeout", 1),)),
    Twins("trial-output-held-open", "Stop", "@", PY + "subprocess.Popen(['sleep', '2']«¦, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL»)"),
    Twins("trial-context-too-long", "UserPromptSubmit", "@", JS + "console.log(JSON.stringify({hookSpecificOutput: {hookEventName: 'UserPromptSubmit', additionalContext: 'rule '.repeat(«3000¦30»)}}));"),
    Twins("empty-script", BASH, "sh @", "hook.sh\n«¦cat >/dev/null»"),
    Twins("unexpanded-path", BASH, "«\u201c$CLAUDE_PROJECT_DIR\u201d/.claude/hooks/hook.sh¦@»", SH_GUARD),
    Twins("empty-command", BASH, "«¦true»"),
    Twins("dead-matcher", "PostToolUse mcp__«¦.»*__write", "true"),
    Twins("matcher-name", "PreToolUse «git¦Bash»", "@", SH_GUARD),
    Twins("reason-not-seen", BASH, "if grep -q 'rm -rf'; then «¦echo No >&2; »exit 2; fi"),
    Twins("guard-swallows-errors", BASH, "@", JS + "try {\n  if (JSON.parse(require('fs').readFileSync(0)).tool_input.command.includes('sudo')) { console.error('No'); process.exit(2); }\n} catch (e) {«¦ console.error(e); process.exit(2); »}"),
    Twins("unseen-output", "SessionStart", "echo 'We use pnpm here.'« >&2¦»"),
    Twins("environment-not-kept", "SessionStart", "@", SH + 'echo "export BIN=«$CLAUDE_PROJECT_DIR/bin¦\'$CLAUDE_PROJECT_DIR/bin\'»" >> "$CLAUDE_ENV_FILE"'),
    Twins("environment-not-kept", "SessionStart", '«. "$HOME/v/bin/activate"¦echo ". ~/v/bin/activate" >> "$CLAUDE_ENV_FILE"»', others=(("~/v/bin/activate", "true\n"),)),
    Twins("environment-not-kept", "SessionStart", "@", PY + "import shlex\nopen(os.environ['CLAUDE_ENV_FILE'], 'a').write('export A=' + «str¦shlex.quote»('a b'))"),
    Twins("worktree-observer", "«WorktreeCreate¦SessionStart»", "@", SH + 'cat >/dev/null\ndate >> "$CLAUDE_PROJECT_DIR/made.log"'),
    Twins("refusal-does-not-block", "Stop", "@", SH + "[ $(jq .stop_hook_active) = true ] || echo '{«\"continue\": false, \"stopReason\"¦\"decision\": \"block\", \"reason\"»: \"Test it\"}'"),
    Twins("half-of-the-edits", EDITS, "if jq -r '.tool_input.content«¦ // .tool_input.new_string»' | grep -q TODO; then echo No >&2; exit 2; fi"),
]
# fmt: on
