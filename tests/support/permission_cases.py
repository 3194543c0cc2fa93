"""The scratch world of a permission case, and our decision in it."""

import json
import subprocess

from claude_hooks.permissions.decision import decide
from claude_hooks.permissions.rules import Permissions
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.setup import Setup

LOCAL = "project/.claude/settings.local.json"
SHARED = "project/.claude/settings.json"
USER = "home/.claude/settings.json"
TRUSTED = {"home/.claude.json": {"projects": {"{project}": {"hasTrustDialogAccepted": True}}}}
USUAL_FILES = {"project/README.md": "x\n", "project/src/app.ts": "x\n", "project/.env": "A=1\n"} | TRUSTED


class CaseWorld:
    """A case has `files` and `mode`, and sometimes `links` and `cwd`. Names start with `project/` or `home/`."""

    def __init__(self, root, case):
        self.root = root
        self.case = case
        self.project = root / "my project"
        self.home = root / "home"
        self.home.mkdir(parents=True)
        subprocess.run(["git", "init", "-q", self.project], check=True, env={"HOME": str(self.home)})
        for name, value in self.fill(case["files"]).items():
            self.path(name).write_text(value if isinstance(value, str) else json.dumps(value, indent=2))
        for name, target in self.fill(case.get("links", {})).items():
            self.path(name).symlink_to(target)

    def path(self, name):
        top, rest = name.split("/", 1)
        path = getattr(self, top) / rest
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def fill(self, value):
        text = json.dumps(value).replace("{project}", str(self.project)).replace("{home}", str(self.home))
        return json.loads(text)

    @property
    def places(self):
        env = {"HOME": str(self.home), "PATH": "/usr/bin", "CLAUDE_HOOKS_MANAGED_DIR": str(self.root)}
        return Places.at(Machine.detect(env), self.project / self.case.get("cwd", "."))

    def rulings(self, calls, mode=None):
        permissions = Permissions(Setup(self.places), mode or self.case["mode"])
        return [decide(permissions, tool, tool_input) for tool, tool_input in self.fill(calls)]
