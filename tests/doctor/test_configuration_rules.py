"""The rules on files, matchers, handlers and layers: one finding for one cause, and none for what works."""

import json

import pytest

from claude_hooks.doctor.rules.examples import example
from support.diagnosis import findings
from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS, hooks

GUARD = "if grep -q 'git push'; then echo no >&2; exit 2; fi"
HANDLER = {"type": "command", "command": "true"}
GROUP = {"matcher": "Bash", "hooks": [HANDLER]}
LOG = {".claude/hooks/log.sh": '#!/bin/sh\ncat >> "$CLAUDE_PROJECT_DIR/calls.log"\n'}
RUN_LOG = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/log.sh'
EDITED = "f=$(jq -r .tool_input.file_path); "
REWRITE = """cat > /dev/null; echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": %s}}'"""


def settings(**value):
    return {SETTINGS: value}


def grouped(event="PreToolUse", **group):
    return settings(hooks={event: [{"hooks": [HANDLER]} | group]})


def filtered(condition, matcher="Bash", event="PreToolUse"):
    return example(event, matcher, **{"if": condition})


def denying(*rules):
    return settings(permissions={"deny": list(rules)})


def after_edits(*commands):
    commands = [f"{EDITED}PATH=./bin:$PATH; {command}" for command in commands]
    return {SETTINGS: hooks("PostToolUse", *commands, matcher="Edit|Write")}


BROKEN = {
    "invalid-json": [
        {SETTINGS: '{"model": "opus"}}'},
        {SETTINGS: '{"model": "opus" "verbose": true}'},
        {SETTINGS: "{“model”: 1}"},
        {SETTINGS: "\ufeff{}".encode("utf-16-be")},
    ],
    "unreadable-file": [{SETTINGS: "[" * 500 + "]" * 500}],
    "repeated-key": [{SETTINGS: f'{{"hooks": {{"Stop": [{json.dumps(GROUP)}]}}, "hooks": {{}}}}'}],
    "invalid-setting": [settings(disableAllHooks="false"), settings(permissions={"deny": "WebFetch"}), {SETTINGS: []}],
    "invalid-group": [
        grouped(matcher={"tools": ["Bash"]}),
        grouped(matcher=None),
        grouped(hooks=HANDLER),
        settings(hooks={"PreToolUse": GROUP}),
        settings(hooks={"Stop": "true"}),
        settings(hooks={"Stop": ["true"]}),
        settings(hooks=[{"event": "PostToolUse", "command": "true"}]),
        settings(hooks={"Stop": [{"hook": [HANDLER]}]}),
    ],
    "invalid-handler": [
        grouped(hooks=[{"command": "true"}]),
        grouped(hooks=[{"type": "command", "comand": "true"}]),
        grouped(hooks=[{"type": "shell", "command": "true"}]),
        grouped(hooks=["true"]),
        example(timeout=0),
        example(**{"if": ["Bash(git *)"]}),
    ],
    "unknown-event": [
        example("pre_tool_use"),
        example("BeforeToolUse"),
        example("PreCommit"),
        settings(hooks={"disableAllHooks": True}),
    ],
    "misplaced-hooks": [
        settings(PostToolUse=[GROUP]),
        settings(hooks={"hooks": {"PreToolUse": [GROUP]}}),
        settings(permissions={"hooks": {"PreToolUse": [GROUP]}}),
        settings(Hooks={"PreToolUse": [GROUP]}),
    ],
    "misspelt-key": [
        grouped(matchers="Bash"),
        settings(permission={"deny": ["WebFetch"]}),
        settings(Hooks={"Stop": [GROUP]}),
        settings(hook={"Stop": [GROUP]}),
        example(on_failure="block"),
    ],
    "misplaced-key": [
        grouped(**{"if": "Bash(git *)"}),
        grouped(timeout=5),
        grouped(hooks=[HANDLER | {"matcher": "Bash"}]),
        settings(mcpServers={"notes": {"command": "notes"}}),
        settings(allowedTools=["Bash"]),
        settings(permissions={"hooks": {"Stop": [GROUP]}}),
        settings(CLAUDE_CODE_USE_BEDROCK="1"),
        settings(env={"disableAllHooks": "true"}),
    ],
    "ineffective-key": [
        example(disabled=True),
        grouped(enabled=False),
        example(once=True),
        example(timeout_ms=5000),
        example(blocking=True),
        example(env={"A": "b"}),
        grouped(filePattern="*.py"),
        grouped(tool="Bash"),
        example(type="http", url="http://localhost:1/", **{"async": True}),
    ],
    "wrong-scope": [settings(allowManagedHooksOnly=True), settings(permissions={"defaultMode": "bypassPermissions"})],
    "unexpanded-env": [settings(env={"PATH": "${HOME}/bin:/usr/bin:/bin"})],
    "invalid-permission-rule": [denying("bash(rm *)"), denying("WebFetch(example.com)"), denying(3)],
    "ineffective-permission-rule": [
        denying("Bash(git:* push)"),
        denying("Bash(command:rm *)"),
        denying("Bash(rm *)|Bash(mv *)"),
        denying("Read(/Users/me/.ssh/**)"),
        denying("Read($HOME/.ssh/**)"),
        denying("Read(*.{pem,key})"),
        denying("Webfetch"),
    ],
    "unread-file": [
        *({name: hooks("Stop", "true")} for name in (".claude/hooks.json", ".claude/settings.jsonc", "settings.json")),
        *({name: hooks("Stop", "true")} for name in ("~/.claude.json", "~/.claude/settings.local.json")),
        {".claude/hooks.json": hooks("Stop", "true")["hooks"]},
        {".claude/hooks.yaml": "Stop:\n  - command: make\n"},
        {".claude/hooks/settings.json": hooks("Stop", "true")},
        {".claude/hooks/lint.json": hooks("Stop", "true")},
        {".claude/settings.dev.json": {}, ".claude/Settings.json": hooks("Stop", "true")},
        {"~/.claude.json": {"projects": {"/a": hooks("Stop", "true")}}},
    ],
    "shared-secret": [
        settings(env={"GH": "ghp" + "_" + "aB3dE5gH7jK9" * 3}),
        example(type="http", url="http://localhost:1/", headers={"Authorization": "Bearer " + "q7Lm2Xv9" * 3}),
    ],
    "matcher-case": [example(matcher="edit|Write"), example(matcher="^bash$"), example("PreCompact", "Auto")],
    "rule-as-matcher": [example(matcher="Bash(git push:*)"), example(matcher="Edit:.*\\.cs")],
    "dead-matcher": [
        *(example(matcher=text) for text in ("*.py", "(?i)bash", "Edit Write", "(Edit", "/Bash/", " ", "**")),
        example("SessionStart", "start"),
        example("SessionEnd", "exit"),
        example("StopFailure", "rate_limit,overloaded"),
    ],
    "matcher-name": [
        example(matcher="MultiEdit"),
        example(matcher="Bsah"),
        example(matcher="Shell"),
        example(matcher="mcp__my_notes__.*") | {".mcp.json": {"mcpServers": {"my-notes": {}}}},
        example(matcher="write_file|edit_file"),
        example(matcher="Edit|Bash(git commit *)"),
        example(matcher="mcp_github_.*"),
        example("SessionStart", "startup|restart"),
        example("Notification", "permission"),
        example("Notification", "Bash"),
        example("SubagentStop", "explore"),
    ],
    "sweeping-matcher": [example(matcher="(Edit|)"), example(matcher="(?!Bash)")],
    "ignored-matcher": [example("Stop", "Edit|Write")],
    "unwatched-file": [example("FileChanged"), example("FileChanged", ".*\\.py")],
    "dead-if": [
        filtered("bash(git *)"),
        filtered("Edit(*.py)"),
        filtered("git push"),
        filtered("tool_input.command contains 'git'"),
        filtered("Bash(^git .*)"),
        filtered("Bash(curl * | sh)"),
        filtered("Bash(git *)", None, "UserPromptSubmit"),
    ],
    "joined-if": [
        filtered("Bash(git *), Bash(gh *)"),
        filtered("Bash(git *) || Bash(gh *)"),
        filtered("Bash(git *|gh *)"),
        filtered("Edit|Write", "Edit|Write"),
        filtered("Edit|Write(*.py)", "Edit|Write"),
        filtered("Edit(*.{ts,tsx})", "Edit"),
    ],
    "unsupported-type": [
        example("SessionStart", type="http", url="http://localhost:1/"),
        example("PermissionRequest", type="agent", prompt="Is it safe?"),
        example("Setup", type="mcp_tool", server="a", tool="b"),
    ],
    "async-guard": [example(command=GUARD, onFailure="block", **{"async": True})],
    "timeout-in-milliseconds": [example(timeout=value) for value in (1000, 3000, 30000, 60000, 120000)],
    "session-end-budget": [example("SessionEnd", timeout=120)],
    "inert-on-failure": [example("PostToolUse", onFailure="block", **{"async": True})],
    "http-variable": [example(type="http", url="http://localhost:1/${HOOK_PATH}")],
    "shell-syntax-in-exec-form": [
        example(command="sh ${CLAUDE_PROJECT_DIR}/.claude/hooks/log.sh", args=[]) | LOG,
        example(command='"${CLAUDE_PROJECT_DIR}"/.claude/hooks/log.sh', args=[]) | LOG,
        example(command="~/log.sh", args=[]),
        example(command="cat", args=[">>", "calls.log"]),
    ],
    "hooks-switched-off": [
        example() | {LOCAL_SETTINGS: {"disableAllHooks": True}},
        {SETTINGS: hooks("Stop", "true") | {"disableAllHooks": False}, USER_SETTINGS: {"disableAllHooks": True}},
    ],
    "disarmed-guard": [example(command=GUARD) | {LOCAL_SETTINGS: hooks("PreToolUse", GUARD, **{"async": True})}],
    "runs-twice": [
        {SETTINGS: hooks("Stop", RUN_LOG, '"${CLAUDE_PROJECT_DIR}/.claude/hooks/log.sh"')} | LOG,
        {SETTINGS: hooks("Stop", RUN_LOG), USER_SETTINGS: hooks("Stop", "~/.claude/hooks/log.sh")}
        | LOG
        | {"~/.claude/hooks/log.sh": LOG[".claude/hooks/log.sh"]},
    ],
    "started-in-subfolder": [{"~/work/.claude/settings.json": hooks("Stop", "true")}],
    "competing-rewrites": [
        after_edits('prettier --write "$f"', 'eslint --fix "$f"'),
        after_edits('black "$f"', 'isort "$f"'),
        after_edits('sort "$f" > "$f.tmp" && mv "$f.tmp" "$f"', 'sed -i s/a/b/ "$f"'),
        {SETTINGS: hooks("PreToolUse", REWRITE % '{"command": "a"}', REWRITE % '{"command": "b"}', matcher="Bash")},
    ],
}

HEALTHY = [
    {SETTINGS: ""},
    {SETTINGS: "\ufeff" + json.dumps(hooks("Stop", "true"), indent="\t").replace("\n", "\r\n")},
    {SETTINGS: json.dumps(hooks("Stop", "true")).encode("utf-16")},
    {SETTINGS: '{"//": "one", "//": "two", "hooks": {"_comment": "none yet"}}'},
    settings(hooks=None, mcpServers={}),
    settings(env={"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "32000", "API_KEY": "${API_KEY_OF_MINE}", "PS1": "$PWD> "}),
    example(description="Says what it is for", enabled=True),
    *(example(matcher=text) for text in ("", "*", ".*", "Task", "Edit|Write|MultiEdit", "Edit, Write", "Bash|bash")),
    *(example(matcher=text) for text in ("FutureTool", "mcp__a__*", "Edit|Write|mcp__a__.*", "^(?!Bash$).*", "Web.*")),
    example("Stop", "*"),
    example("SubagentStop", "my-reviewer"),
    example("Notification", "a_future_kind"),
    example("FileChanged", ".env|.envrc"),
    *(example(timeout=value) for value in (0.5, 600, 900, 1800, 3600, 86400)),
    example("SessionEnd", timeout=30),
    example("PostToolUse", command=GUARD, asyncRewake=True),
    example(**{"async": True}),
    example(command="sh", args=["-c", 'cat > "$HOME/last" | true']),
    example(command="${CLAUDE_PROJECT_DIR}/my hooks/log.sh", args=[]) | {"my hooks/log.sh": "#!/bin/sh\n"},
    filtered("Bash(git *)", None),
    filtered("Bash(rake db:* --trace)"),
    denying("Write(.env)", "Edit(.env)", "Write", "Bash(rake db:* --force)", "Read(/src/**)", "Read(//etc/**)"),
    denying("Write(src/**/*.test.ts)", "Edit(src/**)"),
    example() | {".claude/hooks.json": example()[SETTINGS]},
    example() | {"settings.json": {"editor.tabSize": 2}, ".claude/settings.example.json": hooks("Stop", "make")},
    example() | {USER_SETTINGS: {"disableAllHooks": True}, LOCAL_SETTINGS: {"disableAllHooks": False}},
    example(command=GUARD) | {LOCAL_SETTINGS: hooks("PreToolUse", GUARD)},
    {SETTINGS: hooks("Stop", f"{RUN_LOG} one", f"{RUN_LOG} two")} | LOG,
    {SETTINGS: hooks("PreToolUse", RUN_LOG, matcher="Bash")}
    | {LOCAL_SETTINGS: hooks("PreToolUse", f"sh {RUN_LOG}", matcher="Edit")}
    | LOG,
    {SETTINGS: hooks("Stop", 'date >> "$HOME/a.log"', 'pwd >> "$HOME/a.log" 2>/dev/null')},
    after_edits('prettier --write "$f"', 'black "$f"'),
    after_edits('prettier --write "$f"', 'eslint "$f"'),
    after_edits('black "$f"', 'isort --check "$f"'),
    after_edits('case "$f" in *.md) prettier --write "$f";; esac', 'case "$f" in *.ts) eslint --fix "$f";; esac'),
]


def serious(world, files):
    return [finding.rule.name for finding in findings(world, files) if finding.severity != "note"]


@pytest.mark.parametrize(("rule", "files"), [(rule, files) for rule, cases in BROKEN.items() for files in cases])
def test_one_cause_gives_one_finding(world, rule, files):
    assert serious(world, files) == [rule]


@pytest.mark.parametrize("files", HEALTHY)
def test_what_works_gives_no_error_or_warning(world, files):
    assert serious(world, files) == []


def test_a_dropped_file_says_what_is_lost(world):
    value = hooks("PreToolUse", "true", ":") | {"permissions": {"deny": ["WebFetch"]}, "model": 3}
    [(_, problem)] = findings(world, {SETTINGS: value})
    assert problem.cost == "Claude Code ignores this whole file: 2 hooks and 1 deny rule are off."
    assert problem.effect == "file-dropped"


def test_the_same_violation_under_another_event_costs_only_the_handler(world):
    [(_, problem)] = findings(world, example("Stop", timeout="5"))
    assert problem.effect == "hook-dropped"


def test_a_policy_that_allows_only_its_own_hooks(world):
    world.write(world.managed / "managed-settings.json", {"allowManagedHooksOnly": True})
    [(rule, problem)] = findings(world, example())
    assert (rule.name, problem.where.file.name) == ("hooks-switched-off", "managed-settings.json")


def test_the_version_is_read_from_an_npm_package_without_starting_it(world):
    package = "~/lib/node_modules/@anthropic-ai/claude-code"
    world.write(f"{package}/package.json", {"name": "@anthropic-ai/claude-code", "version": "2.1.100"})
    world.write(f"{package}/bin/claude", '#!/bin/sh\ntouch "$HOME/started"\n', executable=True)
    world.env["PATH"] += f":{world.path(package)}/bin"
    assert serious(world, example(onFailure="block")) == ["newer-than-client"]
    assert not world.path("~/started").exists()
