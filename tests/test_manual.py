"""The manual's commands work as written, and its links lead somewhere."""

import re
import sys
from pathlib import Path

import pytest

from support.world import REPOSITORY

PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted(REPOSITORY.glob("docs/*.md"))]


def examples(page):
    """The blocks marked `sh`. Those that install or benchmark are marked `bash`."""
    return re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_run_in_order(world, page):
    path = f"{Path(sys.executable).parent}:{world.env['PATH']}"
    done = world.call("sh", "-exc", "\n".join(examples(page)), PATH=path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        text = (page.parent / file if file else page).read_text()
        headings = [
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)
        ]
        assert not anchor or anchor in headings, (file, anchor)
