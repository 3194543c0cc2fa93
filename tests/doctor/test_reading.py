"""The readers take any text, in time that grows with its length."""

import random

import pytest

from claude_hooks.doctor.analysis.code import facts_of
from support.twins import TWINS

LANGUAGES = {"hook.sh": "sh", "hook.py": "python", "hook.js": "javascript"}


def test_pieces_of_scripts_joined_at_random_raise_nothing():
    chance, read = random.Random(1), 0
    for name, language in LANGUAGES.items():
        scripts = [twins.files(healthy=False).get(f".claude/hooks/{name}", "") for twins in TWINS]
        lines = [line for script in scripts for line in script.splitlines()]
        for _ in range(1000):
            words = "\n".join(chance.sample(lines, 3)).split(" ")
            del words[chance.randrange(len(words))]
            read += not facts_of(language, " ".join(words)).doubts_syntax
    assert read > 300


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("bash", "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}\n" for n in range(60)) + "f0"),
        ("bash", "true" + " && true" * 5000),
        ("python", "x = " + "1 + " * 5000 + "1"),
        ("javascript", "let a;" * 40_000),
    ],
    ids=["nested calls", "long list", "long sum", "bundle"],
)
def test_code_too_large_to_follow_is_marked_as_not_fully_read(language, text):
    assert facts_of(language, text).delegates


def test_json_dump_without_arguments_prints_nothing():
    assert facts_of("python", "import json\njson.dump()").outputs == []
