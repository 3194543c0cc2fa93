"""A scratch Windows machine under wine, with a home and a project whose path holds a space."""

import io
import json
import os
import subprocess
import zipfile
from importlib import resources
from pathlib import Path
from tempfile import TemporaryFile

from support.world import World

TOOLS = Path(os.environ.get("WINDOWS_TOOLS", ""))
"""What tests/windows/run has installed."""


class Prefix:
    """One wine installation. Making it takes many seconds, so the tests share it."""

    def __init__(self, root):
        self.drive = root / "prefix" / "drive_c"
        self.env = {
            "HOME": str(root),
            "PATH": "/usr/bin:/bin",
            "XDG_RUNTIME_DIR": str(root),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(root / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        }

    def start(self):
        self.drive.parent.mkdir()
        self._run("wineserver64", "--persistent")
        self._run("wine64", "wineboot", "--init")

    def stop(self):
        self._run("wineserver64", "--kill")

    def _run(self, *command):
        nowhere = subprocess.DEVNULL
        subprocess.run(_wine(*command), env=self.env, stdin=nowhere, stdout=nowhere, stderr=nowhere, check=True)


def _wine(program, *arguments):
    """Wine brings a /usr of its own, which only it sees."""
    script = 'mount --bind "$0" /usr && exec "$@"'
    return ["unshare", "--mount", "sh", "-c", script, TOOLS / "wine/usr", f"/usr/lib/wine/{program}", *arguments]


class WindowsWorld(World):
    """It has Python as `python`, and no Git until `install_git`."""

    def __init__(self, prefix, root):
        self.prefix = prefix
        self.root = root
        self.home = root / "home"
        self.project = self.home / "work" / "my project"
        (self.project / ".git").mkdir(parents=True)
        self.bin = root / "bin"
        self.folders = [self.bin, TOOLS / "python", TOOLS / "python/Library/bin"]
        self.python = self.spell(TOOLS / "python/python.exe")
        self.variables = {
            "USERPROFILE": self.spell(self.home),
            "LOCALAPPDATA": self.spell(self.home / ".local"),
            "CLAUDE_HOOKS_MANAGED_DIR": self.spell(root / "managed"),
        }

    def spell(self, path):
        """The path as Windows programs know it."""
        if path.is_relative_to(self.prefix.drive):
            return "C:\\" + str(path.relative_to(self.prefix.drive)).replace("/", "\\")
        return "Z:" + str(path).replace("/", "\\")

    def install_git(self, folder=None):
        """Git for Windows as it lies on the disk, with a real bash. Git itself does not run under wine."""
        folder = folder or self.prefix.drive / "Program Files/Git"
        folder.mkdir()
        (folder / "tmp").mkdir()
        (folder / "usr").symlink_to(TOOLS / "bash/Library/usr")
        # As the real one does, it puts Git's programs on the PATH and starts the bash among them.
        programs = self.spell(folder / "usr/bin")
        launcher = f"""
import os, subprocess, sys
os.environ["PATH"] = {programs!r} + ";" + os.environ.get("PATH", "")
sys.exit(subprocess.call([{programs!r} + "/bash.exe", *sys.argv[1:]]))
"""
        self.program(folder / "bin/bash.exe", launcher)
        self.program(folder / "mingw64/bin/git.exe", "raise SystemExit(128)")
        return folder

    def program(self, path, code):
        """Make a real .exe that runs Python code, in the way that pip makes one."""
        launcher = resources.files("pip._vendor.distlib").joinpath("t64.exe").read_bytes()
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as members:
            members.writestr("__main__.py", code)
        return self.write(path, launcher + f'#!"{self.python}"\n'.encode() + archive.getvalue(), executable=True)

    def npm_shim(self, script, name):
        """Have npm's own code write the files by which it starts a tool. Returns the batch file."""
        target = self.path(f"node_modules/.bin/{name}")
        code = "require(process.argv[1])(process.argv[2], process.argv[3])"
        paths = TOOLS / "node/node_modules/npm/node_modules/cmd-shim", script, target
        done = self.call(self.spell(TOOLS / "node/node.exe"), "-e", code, *map(self.spell, paths))
        assert done.returncode == 0, done.stderr
        return target.with_suffix(".cmd")

    def plant(self, *names):
        """Put programs in the project that only record that they were started."""
        for name in names:
            self.program(self.path(name), f"open({self.spell(self.root / 'started')!r}, 'a').write({name!r} + ' ')")

    @property
    def started(self):
        """The planted programs that have been started."""
        record = self.root / "started"
        return record.read_text().split() if record.exists() else []

    def popen(self, *command, cwd=None, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
        # Wine sets some variables itself, such as USERPROFILE, so a first Windows process sets ours.
        search_path = ";".join([*map(self.spell, self.folders), r"C:\windows\system32"])
        job = json.dumps([[str(word) for word in command], {**self.variables, "PATH": search_path, **variables}])
        starter = """
import json, os, subprocess, sys
command, variables = json.loads(sys.argv[1])
os.environ.update(variables)
sys.exit(subprocess.call(command))
"""
        return subprocess.Popen(
            _wine("wine64", self.python, "-I", "-S", "-c", starter, job),
            cwd=cwd or self.project,
            env=self.prefix.env,
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            encoding="utf-8",
        )

    def call(self, *command, stdin="", timeout=30, **options):
        # Wine's own services may start meanwhile, and would keep a pipe open.
        with TemporaryFile("w+", encoding="utf-8") as stdout, TemporaryFile("w+", encoding="utf-8") as stderr:
            process = self.popen(*command, stdout=stdout, stderr=stderr, **options)
            try:
                process.communicate(stdin, timeout)
            finally:
                process.kill()
            stdout.seek(0)
            stderr.seek(0)
            return subprocess.CompletedProcess(command, process.returncode, stdout.read(), stderr.read())

    @property
    def tool(self):
        return [self.python, "-P", "-m", "claude_hooks"]

    def run(self, *args, **options):
        done = self.call(*self.tool, *args, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done
