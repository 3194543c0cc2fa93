"""Seeded random set-ups. Every hook only logs its name and its input, and every call is harmless."""

import json
import random

import yaml

from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS

EVENTS = ["PreToolUse"] * 6 + ["PostToolUse"] * 3 + ["PostToolUseFailure", "PermissionRequest"]
EVENTS += ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd", "SubagentStart", "SubagentStop"]
NAMES = ["Bash"] * 4 + [
    "Write",
    "Write",
    "Edit",
    "Read",
    "Agent",
    "Task",
    "bash",
    "Bas",
    "MultiEdit",
    "startup",
    "resume",
    "other",
    "helper",
]
REGEX_SHAPES = [
    "^{}$",
    "({})",
    "{}.*",
    ".*{}",
    "{}*",
    "*{}",
    "(?i:{})",
    "(?i){}",
    "^(?!{})",
    "({}",
    "{}(git *)",
    "{}{{1}}",
]
REGEX_SHAPES += [
    "(?<n>{})",
    "(?P<n>{})",
    r"\b{}\b",
    "[{}]",
    "{}|",
    "({}|)",
    "{}]",
    "{}+?",
    r"{}\d?",
    "(?<!x){}",
    "{}++",
]
COMMAND_PATTERNS = ["git *", "git:*", "git*", "git status", "git status *", "git status:*", "* --short", "ls *", "ls"]
COMMAND_PATTERNS += ["echo *", "echo a b", "*", "", "*status*", "env *", "git * --short", "cat *", "true", "A=1 *"]
PATH_PATTERNS = [
    "*.py",
    "**/*.py",
    "src/**",
    "/src/**",
    "./src/*",
    "src",
    "src/",
    "a.py",
    "/a.py",
    "*.PY",
    ".env",
    ".*",
    "~/**",
    "//**",
    "*/b.py",
    "d/**",
    "**/d/*",
]
PATH_PATTERNS += ["*.{py,ts}", "[ab].py", "src/*.py", "src/**/*.ts", "../**", "?.py", "~/work/*/a.py", "!a.py"]
PATHS = ["a.py", "src/b.py", "src/d/c.ts", "pkg/src/e.txt", ".env", "../outside.py"]
COMMANDS = ["git status", "git status --short", "git", "ls", "ls -l", "echo a b", "true", "/usr/bin/git status"]
ARGUMENTS = ["'a b'", '"a b"', "$X", '"$X"', "$HOME", '"$PWD/x"', "$(ls)", '"at $(git status)"', "`ls`", "*.py"]
ARGUMENTS += ["{a,b}", "${HOME}", "> /dev/null", "2>&1", "$((1+2))", "~"]
SHAPES = ["{} && {}", "{}; {}", "{} || {}", "{} | {}", "{}\n{}", "({})", "{{ {}; }}", "! {}", "X=status; {}"]
SHAPES += ["if {}; then {}; fi", "for X in a; do {}; done", "echo $({})"]
WRAPPERS = [
    "A=1",
    "env",
    "env A=1",
    "timeout 5",
    "nice",
    "nice -n 5",
    "command",
    "time",
    "nohup",
    "stdbuf -oL",
    "xargs",
]
BAD_HANDLERS = [{"timeout": "30"}, {"timeout": 0}, {"type": "shell"}, {"async": "true"}, {"if": ["Bash"]}]
BAD_HANDLERS += [{"shell": "zsh"}, {"onFailure": "deny"}, {"args": "x"}]
HARMLESS_FIELDS = [{"timeout": 20}, {"enabled": False}, {"matcher": "Edit"}, {"shell": "bash"}, {"if": ""}]
TOP_LEVEL = [{"model": 3}, {"foo": 1}, {"disableAllHooks": True}, {"disableAllHooks": False}, {"Stop": []}]
TOP_LEVEL += [{"allowManagedHooksOnly": True}, {"permissions": {"allow": ["bash(ls"]}}, {"env": {"N": 1}}]


class RandomSetup:
    """Writes itself into a world."""

    def __init__(self, world, seed):
        self.world, self.random, self.hook_count = world, random.Random(seed), 0
        self.pick = self.random.choice
        self.start = world.path("sub") if self.chance(0.2) else world.project
        self.start.mkdir(exist_ok=True)
        self.enabled = self.plugins() if self.chance(0.5) else []
        for name in (USER_SETTINGS, SETTINGS, LOCAL_SETTINGS, f"sub/{SETTINGS}", f"sub/{LOCAL_SETTINGS}"):
            if self.chance(0.7):
                world.write(name, self.saved(self.settings()))
        self.flag = world.write("~/flag.json", self.settings()) if self.chance(0.2) else None
        self.skills = [self.skill(name) for name in ("one", "two") if self.chance(0.3)]
        self.agent = self.make_agent() if self.chance(0.3) else None
        if self.chance(0.5):
            world.write("~/.claude.json", {"projects": {str(world.project): {"hasTrustDialogAccepted": True}}})
        # The last two may fall to the subagent, whose refused calls cannot be seen, so they are never refused.
        self.calls = [self.call() for _ in range(4)] + [("Bash", {"command": self.command()}) for _ in range(2)]

    def chance(self, probability):
        return self.random.random() < probability

    def matcher(self):
        names = self.pick(["|", "|", ",", ", ", " | ", " "]).join(self.random.sample(NAMES, self.pick([1, 1, 2, 3])))
        return self.pick([names, names, self.pick(REGEX_SHAPES).format(names), self.pick(["", "*", ".*"])])

    def rule(self):
        tool = self.pick(["Write", "Write", "Edit", "Read"])
        rules = [f"Bash({self.pick(COMMAND_PATTERNS)})"] * 4 + [f"{tool}({self.pick(PATH_PATTERNS)})"] * 3
        return self.pick([*rules, self.pick([*NAMES, "Edit|Write", "Agent(helper)"])])

    def handler(self):
        self.hook_count += 1
        name = f"shared{self.pick('ab')}" if self.chance(0.25) else f"hook{self.hook_count}"
        script = f'printf "{name} %s\\n" "$(cat)" >> "$HOME/log"'
        handler = {"type": "command", "command": script}
        if self.chance(0.1):
            handler |= {"command": "sh", "args": ["-c", script]}
        if self.chance(0.4):
            handler["if"] = self.rule()
        return handler | (self.pick(BAD_HANDLERS) if self.chance(0.02) else self.pick(HARMLESS_FIELDS + [{}] * 15))

    def group(self):
        if self.chance(0.01):
            return self.handler()
        group = {"hooks": [self.handler() for _ in range(self.pick([1, 2, 3]))]}
        if self.chance(0.6):
            group["matcher"] = self.pick([None, ["Bash"]]) if self.chance(0.02) else self.matcher()
        return group

    def hooks(self):
        hooks = {}
        for _ in range(self.random.randint(1, 6)):
            hooks.setdefault("preToolUse" if self.chance(0.01) else self.pick(EVENTS), []).append(self.group())
        return hooks

    def settings(self):
        settings = {"hooks": self.hooks(), **(self.pick(TOP_LEVEL) if self.chance(0.15) else {})}
        return settings | {"enabledPlugins": {name: self.chance(0.8) for name in self.enabled if self.chance(0.6)}}

    def saved(self, value):
        text = json.dumps(value, indent=2)
        odd = ["\ufeff" + text, text.replace("\n", "\r\n"), "// note\n" + text, text[:-2] + ",}", text.encode("utf-16")]
        return self.pick(odd) if self.chance(0.1) else text

    def plugin(self, root, name):
        if self.chance(0.8):
            self.world.write(f"{root}/hooks/hooks.json", self.saved({"hooks": self.hooks()}))
        self.world.write(f"{root}/more.json", {"hooks": self.hooks()})
        declared = self.pick(
            [None, None, self.hooks(), "./more.json", ["./more.json", self.hooks()], "./hooks/hooks.json"]
        )
        self.world.write(
            f"{root}/.claude-plugin/plugin.json", {"name": name} | ({"hooks": declared} if declared else {})
        )

    def plugins(self):
        world, folder, names = self.world, "~/.claude/plugins", ["first", "second"]
        market, is_local = f"{folder}/marketplaces/shop", self.chance(0.3)
        installed = {}
        for name in names:
            self.plugin(f"{folder}/cache/shop/{name}/1", name)
            self.plugin(f"{market}/{name}", name)
            record = {"scope": "user", "version": "1", "installPath": str(world.path(f"{folder}/cache/shop/{name}/1"))}
            if self.chance(0.2):
                record |= {"scope": "project", "projectPath": str(self.pick([world.project, world.home / "work"]))}
            installed[f"{name}@shop"] = [record]
        location = str(world.path(market))
        origin = {"source": "directory", "path": location} if is_local else {"source": "github", "repo": "example/shop"}
        known = {"source": origin, "installLocation": location, "lastUpdated": "2026-01-01T00:00:00Z"}
        entries = [{"name": name, "source": f"./{name}"} for name in names]
        entries = [entry | ({"hooks": self.hooks()} if self.chance(0.1) else {}) for entry in entries]
        world.write(f"{folder}/installed_plugins.json", {"version": 2, "plugins": installed})
        world.write(f"{folder}/known_marketplaces.json", {"shop": known})
        world.write(
            f"{market}/.claude-plugin/marketplace.json", {"name": "shop", "owner": {"name": "x"}, "plugins": entries}
        )
        if self.chance(0.3):
            self.plugin(f"{self.pick(['~/.claude', '.claude'])}/skills/third", "third")
        return [*installed, "third@skills-dir"]

    def frontmatter(self, **fields):
        head = yaml.safe_dump({"description": "Helps", **fields, "hooks": self.hooks()}, width=1000)
        head = head.replace("Helps", "Use when: asked") if self.chance(0.2) else head
        text = f"---\n{head}---\nHelp.\n"
        return self.pick([text] * 6 + [text.replace("\n", "\r\n"), "\ufeff" + text, "\n" + text])

    def skill(self, name):
        for folder in self.random.sample(["~/.claude", ".claude"], self.pick([1, 1, 2])):
            path = self.pick([f"skills/{name}/SKILL.md"] * 3 + [f"commands/{name}.md"])
            self.world.write(f"{folder}/{path}", self.frontmatter())
        return name

    def make_agent(self):
        for folder in self.random.sample(["~/.claude", ".claude"], self.pick([1, 1, 2])):
            self.world.write(f"{folder}/agents/any.md", self.frontmatter(name="helper"))
        return "helper"

    def command(self):
        def simple():
            wrapper, argument = self.pick(WRAPPERS + [""] * 25), self.pick(ARGUMENTS + [""] * 25)
            return f"{wrapper} {self.pick(COMMANDS)} {argument}".strip()

        return self.pick(SHAPES + ["{}"] * 12).format(simple(), simple()) + self.pick([" # note"] + [""] * 15)

    def call(self):
        if self.chance(0.6):
            return "Bash", {"command": self.command()}
        path = self.world.write(self.pick(PATHS), "x\n")
        tool = self.pick(["Write", "Write", "Read"])
        if tool == "Write":
            path = path.parent / self.pick(["a.py", "b.py", "c.ts"])
            return tool, {"file_path": str(path), "content": "x\n"}
        return tool, {"file_path": str(path)}
