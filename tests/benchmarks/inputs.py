"""Seeded inputs for the benchmark."""

import json
import random

_SCRIPTS = {
    "sh": """#!/usr/bin/env bash
set -euo pipefail
input=$(cat)
command=$(printf '%s' "$input" | jq -r '.tool_input.command // empty')
if [[ "$command" == *"forbidden-NUMBER"* ]]; then
  echo "That command needs a person to run it." >&2
  exit 2
fi
""",
    "py": """#!/usr/bin/env python3
import json
import sys

event = json.load(sys.stdin)
path = event.get("tool_input", {}).get("file_path", "")
if path.endswith("generated-NUMBER.txt"):
    print("That file is generated; change its source.", file=sys.stderr)
    sys.exit(2)
""",
}
_QUIET = '#!/bin/sh\ncat >/dev/null\ndate >>"$HOME/events-NUMBER.log"\n'
_PLACES = [
    ("PreToolUse", "Bash", "sh"),
    ("PreToolUse", "Edit|Write", "py"),
    ("PostToolUse", "mcp__github__.*", None),
    ("SessionStart", "startup", None),
    ("Stop", None, None),
]


def project(world, handlers, quote='"', rules=None):
    """Each handler has a script of its own. Without the quote, each is a finding to fix."""
    hooks = {}
    for number in range(handlers):
        event, matcher, language = _PLACES[number % len(_PLACES)]
        name = f".claude/hooks/hook-{number}.{language or 'sh'}"
        world.write(name, _SCRIPTS.get(language, _QUIET).replace("NUMBER", str(number)), executable=True)
        handler = {"type": "command", "command": f"{quote}$CLAUDE_PROJECT_DIR{quote}/{name}", "timeout": 10}
        hooks.setdefault(event, []).append(({"matcher": matcher} if matcher else {}) | {"hooks": [handler]})
    allow = [f"Bash(task-{number} *)" for number in range(rules or handlers)]
    world.write(".claude/settings.json", {"permissions": {"allow": allow, "deny": ["Read(./.env)"]}, "hooks": hooks})
    world.write("~/.claude/settings.json", {"model": "opus", "env": {"LEVEL": "1"}})
    world.commit()


def settings_files(folder, count):
    """Different files of the sizes that public repositories have."""
    generator, paths = random.Random(7), []
    commands = [
        '"$CLAUDE_PROJECT_DIR"/hooks/{}.sh',
        'python3 "$CLAUDE_PROJECT_DIR/hooks/{}.py"',
        "npm run {} 2>&1 | tail -5",
    ]
    folder.mkdir()
    for number in range(count):
        hooks = {}
        for _ in range(generator.choice([0, 1, 2, 3, 5, 8, 14])):
            event, matcher, _ = generator.choice(_PLACES)
            command = generator.choice(commands).format(f"job-{generator.randrange(10**6)}")
            handler = {"type": "command", "command": command, "timeout": generator.randint(5, 120)}
            hooks.setdefault(event, []).append(({"matcher": matcher} if matcher else {}) | {"hooks": [handler]})
        rules = [f"Bash(tool-{generator.randrange(10**6)} *)" for _ in range(generator.randint(0, 25))]
        value = {
            "permissions": {"allow": rules, "deny": ["Read(./.env)"]},
            "env": {"BUILD": str(number)},
            "hooks": hooks,
        }
        paths.append(folder / f"settings-{number}.json")
        paths[-1].write_text(json.dumps(value, indent=2))
    return paths


def saved_rules(number):
    """Allow rules of the kinds that "don't ask again" piles up."""
    forms = [
        "Bash(npm run task{n}:*)",
        "Bash(npm run task{m} -- --flag)",
        "Bash(git log --oneline -{n})",
        'Bash(curl -s "http://localhost:3000/api/{n}" | jq .)',
        "Bash(python3 scripts/job{n}.py)",
        "Bash(for f in a{n} b)",
        "Bash(done)",
        "Read(//srv/project{n}/**)",
        "WebFetch(domain:docs{n}.example.com)",
        "Bash(tool{n} *)",
    ]
    return [forms[n % len(forms)].format(n=n, m=n - 1) for n in range(number)]
