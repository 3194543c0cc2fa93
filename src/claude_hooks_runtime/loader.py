"""Imports modules from the one file in which the hooks' code is installed.

That file is a shell script followed by the modules. Each starts with a form feed and a comment
that holds its path, and this one comes first. It is also installed as claude_hooks_runtime.py,
for scripts that Python starts itself.
"""

from __future__ import annotations

import gc
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType

RUNTIME_FILE = "runtime"
SCRIPT_SUFFIX = ".hook"
STARTED = "claude-hooks-has-started"
CRASHED = 70
"""The exit code for an error in the hook's own code."""
BOOTSTRAP = (
    "import sys; sys.version_info >= (3, 9) or sys.exit(1); "
    f'sys.stderr.write("{STARTED}"); sys.stderr.flush(); '
    'exec(open(sys.argv[1], encoding="utf-8").read(20000).split(chr(12))[1])'
)
"""For `python -c CODE FILE TEMPLATE OPTION...`. It reads just this module."""


class Finder:
    def __init__(self, runtime: str) -> None:
        self._folder = os.path.dirname(runtime)
        with open(runtime, "rb") as file:
            self._stamp = os.fstat(file.fileno()).st_mtime_ns
            sections = file.read().split(b"\f")[1:]
        self._sources = {}
        for section in sections:
            comment, _, source = section.partition(b"\n")
            self._sources[comment.decode().removeprefix("# ")] = source

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        is_package = f"{stem}/__init__.py" in self._sources
        source = self._sources.get(f"{stem}/__init__.py" if is_package else f"{stem}.py")
        if source is None:
            return None
        loader = Loader(name, os.path.join(self._folder, f"{name}.py"), source, self._stamp)
        return ModuleSpec(name, loader, is_package=is_package)


class Loader(SourceFileLoader):
    """Presents a module as a file of its own, so that Python caches its bytecode as usual."""

    def __init__(self, name: str, path: str, source: bytes, stamp: int) -> None:
        super().__init__(name, path)
        self._source = source
        self._stamp = stamp

    def get_data(self, path: str) -> bytes:
        return self._source if path == self.path else super().get_data(path)

    def get_code(self, fullname: str) -> CodeType | None:
        try:
            return super().get_code(fullname)
        except (EOFError, ValueError, TypeError, ImportError):  # the cached bytecode is damaged
            return compile(self._source, self.path, "exec")

    def path_stats(self, path: str) -> dict[str, int]:
        return {"mtime": self._stamp, "size": len(self._source)}


def run_template(runtime: str, name: str, options: list[str]) -> None:
    sys.meta_path.insert(0, Finder(runtime))
    sys.argv = [os.path.join(os.path.dirname(runtime), name + SCRIPT_SUFFIX), *options]
    import_module(name)


def _main(runtime: str, name: str, options: list[str]) -> None:
    # The process is short, so collecting garbage and tearing down would only slow a guard.
    gc.disable()
    try:
        run_template(runtime, name, options)
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(CRASHED)
    sys.stdout.flush()
    os._exit(0)


def own_command() -> list[str]:
    """The command that starts the running hook again."""
    folder, script = os.path.split(sys.argv[0])
    if not script.endswith(SCRIPT_SUFFIX):
        return [sys.executable, *sys.argv]
    runtime = os.path.join(folder, RUNTIME_FILE)
    template = script.removesuffix(SCRIPT_SUFFIX)
    return [sys.executable, "-I", "-S", "-c", BOOTSTRAP, runtime, template, *sys.argv[1:]]


def _runtime_above(path: str) -> str:
    folder = os.path.abspath(path)
    while folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
        if os.path.basename(folder) in ("claude-hooks", "claude-hooks.local"):
            break
    return os.path.join(folder, RUNTIME_FILE)


if __name__ == "claude_hooks_runtime":
    # Imported by a user's template. The real package takes this module's place.
    sys.meta_path.insert(0, Finder(_runtime_above(__file__)))
    del sys.modules[__name__]
    import_module(__name__)
elif __name__ == "__main__" and sys.argv[0] == "-c":
    _main(os.path.abspath(sys.argv[1]), sys.argv[2], sys.argv[3:])
elif __name__ == "__main__":
    _main(_runtime_above(__file__), sys.argv[1], sys.argv[2:])
