"""Seeded random permission lists, and calls that they are likely to have a say in."""

import random

from claude_hooks.changes.plan import Plan
from claude_hooks.install.tidying import Tidying
from claude_hooks.settings.setup import Setup
from support.permission_cases import LOCAL, SHARED, USER, USUAL_FILES

COMMANDS = [
    *("npm test", "npm test -u", "npm run build", "npm run build:dev", "git push", "git push origin main", "git add ."),
    *("git status", "git commit -m 'a b'", "make", "make deploy", "cat .env", "cat src/app.ts", "ls src", "rm src/a"),
    *("touch src/a", "find . -delete", "source a.sh", "cp -r src lib", "python3 a.py", "sleep 1", "cat ~/notes/a"),
]
FORMS = [
    *("{}",) * 6,
    *("{} && {}", "{} | {}", "{}; {}", "cd src && {}", "CI=1 {}", "DEBUG=1 {}", "timeout 5 {}", "sudo {}", "({})"),
    *("{} > out.txt", "{} 2>&1", "{} $X", "echo $({})", 'bash -c "{}"', "for a in b; do {}; done", "{} &"),
]
PATHS = [".env", "src/app.ts", "src/deep/a.ts", "lib/src/a.ts", "README.md", ".git/config", "~/notes/a", "~/b"]
PATTERNS = [
    *(".env", "./.env", "/.env", "src/**", "./src/**", "/src/**", "src", "src/app.ts", "src/deep/**", "*.ts", "**"),
    *("~/notes/**", "~/notes/a", "~/**", "!src/app.ts", "../a", "$HOME/b"),
]
HOSTS = ["a.test", "www.a.test", "b.test"]
OTHER_RULES = [
    *(
        "Bash(done)",
        "Bash(do make)",
        "Bash(for a in b)",
        "Bash(npm run *:*)",
        "Bash(cd src && make *)",
        "Write(src/**)",
    ),
    *("Bash", "Read", "Edit", "WebFetch", "WebFetch(domain:*.a.test)", "Bash:*", "Bash(git * main)"),
    *(f"WebFetch(domain:{host})" for host in HOSTS),
]


class RandomLists:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.commands = self.random.sample(COMMANDS, 6)
        self.lines = [self.line() for _ in range(14)]
        layers = {name: {"permissions": self.lists()} for name in (USER, SHARED, LOCAL)}
        mode = self.random.choice(["default", "default", "acceptEdits", "dontAsk"])
        self.case = {"files": USUAL_FILES | {"home/notes/a": "x", "home/b": "x"} | layers, "mode": mode}
        self.calls = [("Bash", {"command": line}) for line in [*self.commands, *self.lines]]
        for path in PATHS:
            name = path.replace("~", "{home}") if path.startswith("~") else "{project}/" + path
            self.calls.append(("Read", {"file_path": name}))
            self.calls.append(("Write", {"file_path": name + self.random.choice(["", "2"]), "content": "x"}))
        self.calls += [("WebFetch", {"url": f"https://{host}/", "prompt": "x"}) for host in HOSTS]

    def line(self):
        form = self.random.choice(FORMS)
        return form.format(*self.random.choices(self.commands, k=2))

    def lists(self):
        sizes = {
            "allow": self.random.randint(3, 14),
            "ask": self.random.randint(0, 1),
            "deny": self.random.randint(0, 2),
        }
        return {name: [self.rule() for _ in range(size)] for name, size in sizes.items()}

    def rule(self):
        kind = self.random.random()
        if kind < 0.15:
            return self.random.choice(OTHER_RULES)
        if kind < 0.4:
            return f"{self.random.choice(['Read', 'Edit'])}({self.random.choice(PATTERNS)})"
        if kind < 0.5:
            return f"Bash({self.random.choice(self.lines)})"
        words = self.random.choice(self.commands).split()
        start = " ".join(words[: self.random.randint(1, len(words))])
        return f"Bash({start}{self.random.choice(['', ':*', ' *', '*'])})"


def tidied(world, scope=None):
    """The case of this world as it is after `config tidy`, and the number of rules that went."""
    plan = Plan(world.places)
    tidying = Tidying(plan, scope)
    tidying.carry_out([])
    names = {"user": USER, "project": SHARED, "local": LOCAL}
    files = {names[source.layer]: source.text for source in Setup(world.places, plan).layers if source.exists}
    return world.case | {"files": world.case["files"] | files}, len(tidying.spare)
