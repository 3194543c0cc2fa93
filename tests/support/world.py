"""A scratch home and a project whose path holds a space."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
TOOL = [sys.executable, "-m", "claude_hooks"]
SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"
USER_SETTINGS = "~/.claude/settings.json"


def hooks(event, *commands, matcher=None, **fields):
    """Settings with one group of command handlers."""
    group = {} if matcher is None else {"matcher": matcher}
    group["hooks"] = [{"type": "command", "command": command, **fields} for command in commands]
    return {"hooks": {event: [group]}}


@dataclass
class World:
    root: Path
    env: dict = field(default_factory=dict)

    def __post_init__(self):
        self.root = self.root.resolve()
        self.home = self.root / "home"
        self.project = self.home / "work" / "my project"
        self.managed = self.root / "managed"
        self.project.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"/usr/local/bin:/usr/bin:/bin:{sys.base_prefix}/bin",
            "LANG": "C.UTF-8",
            "CLAUDE_HOOKS_MANAGED_DIR": str(self.managed),
            **self.env,
        }
        self.git("init", "-q", "-b", "main")

    def path(self, name):
        """A path in the project, or in the home if it starts with `~/`."""
        return self.home / name[2:] if str(name).startswith("~/") else self.project / name

    def write(self, name, content, executable=False):
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2) + "\n"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if executable:
            path.chmod(0o755)
        return path

    def read(self, name):
        return self.path(name).read_bytes().decode()

    def settings(self, name=SETTINGS):
        return json.loads(self.path(name).read_bytes())

    def snapshot(self):
        """Every file's bytes and mode, apart from git's data and the undo history."""
        skipped = {".git", ".local", "__pycache__"}
        files = (path for path in self.home.rglob("*") if not skipped & set(path.relative_to(self.home).parts))
        return {path: (path.read_bytes(), path.stat().st_mode) for path in files if path.is_file()}

    def call(self, *command, cwd=None, stdin="", timeout=120, **env):
        return subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.project,
            env=self.env | env,
            input=stdin,
            text=True,
            capture_output=True,
            timeout=timeout,
        )

    def git(self, *args, cwd=None):
        done = self.call("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *args, cwd=cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "work")

    def run(self, *args, **options):
        """Run claude-hooks, which must never show a traceback."""
        done = self.call(*TOOL, *args, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def ok(self, *args, **options):
        done = self.run(*args, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def json(self, *args, **options):
        done = self.run(*args, "--format", "json", **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def client(self, *calls, args=()):
        """Run the real client; its scripted model makes these (tool, input) calls. Needs the `client` marker."""
        command = [sys.executable, Path(__file__).with_name("real_client.py")]
        command += ["--project", self.project, "--home", self.home, "--path", self.env["PATH"], *args]
        for tool, tool_input in calls:
            command += ["--call", tool, json.dumps(tool_input)]
        # The launcher needs this machine's npm and tools; it gives the client itself an empty environment.
        done = subprocess.run([str(word) for word in command], text=True, capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
