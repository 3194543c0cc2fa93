"""An installed template, compared with what it is today."""

from functools import cache

from claude_hooks.errors import Refusal
from claude_hooks.files import DISK
from claude_hooks.install import catalogue
from claude_hooks.install.bundles import RUNTIME, RUNTIME_PARENT, bundle_of, digest, exempted
from claude_hooks.install.catalogue import Template
from claude_hooks.install.scope import Scope


def installed_from(scope: Scope, name: str) -> Template:
    """The template as it is today."""
    source = scope.record.templates[name].get("source")
    if source is None:
        return catalogue.find(scope.places, name)
    folder = scope.places.project / source
    if scope.layer == "project" and not folder.resolve().is_relative_to(scope.places.project):
        raise Refusal(f"{scope.record.path}: the source of {name} lies outside the project")
    return catalogue.load("path", folder)._replace(name=name)


def is_outdated(scope: Scope, name: str) -> bool:
    """False if the template is nowhere to be found, as for a teammate's own."""
    if _matches_built_in(scope, name):
        return False
    try:
        template = installed_from(scope, name)
        bundle = bundle_of(template) if "script" in template.manifest else None
    except Refusal:
        return False
    for file, data in bundle.files.items() if bundle else ():
        installed = scope.record.templates[name].get("script", file) if bundle and file == bundle.script else file
        known = scope.record.digests.get(installed)
        if known != digest(data) and scope.files.text(scope.own_folder / installed) != data.decode(errors="replace"):
            return True
    return False


def _matches_built_in(scope: Scope, name: str) -> bool:
    """The usual case, which needs no manifest and no search for imports."""
    files = [file for file in scope.record.templates[name].get("files", ()) if not file.startswith(".")]
    return bool(files) and all(
        _built_in_digest("" if file.startswith(f"{RUNTIME}/") else name, file) == scope.record.digests.get(file)
        for file in files
    )


@cache
def _built_in_digest(template: str, file: str) -> str:
    text = DISK.text(catalogue.BUILT_IN / template / file if template else RUNTIME_PARENT / file)
    return "" if text is None else digest(exempted(file, text.encode(errors="replace")))
