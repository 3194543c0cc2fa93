import json
import random

import pytest

from claude_hooks.jsontext.document import MAX_DEPTH, Document, InvalidJson, PastLimit
from claude_hooks.jsontext.near_json import find_problems

SAMPLE = '{"a": [1, -2.5e3, {"b\\"]": "x\\\\", "c": []}], "é": {"d": null, "d": true},\r\n\t"e": "\\ud83d,:"}'
PIECES = [*'{}[],:"\\ \n\t01e-.é/*#', "NaN", "true", '"k":', "//", "\0"]


def strict_loads(text):
    def refuse(constant):
        raise ValueError(constant)

    return json.loads(text, parse_constant=refuse)


def check_spans(document, node, value):
    assert json.loads(document.text[node.start : node.end]) == value
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        check_spans(document, document.child(node, key), value[key])


def test_fuzzed_texts_read_as_the_json_module_reads_them():
    generator, accepted = random.Random(1), 0
    for _ in range(10_000):
        text = SAMPLE
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(text))
            text = text[:at] + generator.choice(["", *PIECES]) + text[at + generator.randint(0, 2) :]
        try:
            expected = strict_loads(text)
        except ValueError:
            with pytest.raises(InvalidJson):
                Document(text)
            slips, _ = find_problems(text)
            assert slips
            assert all(0 <= slip.start <= len(text) for slip in slips)
        else:
            accepted += 1
            document = Document(text)
            check_spans(document, document.root, expected)
    assert accepted > 500


def test_positions_count_characters_from_one():
    assert Document('{\r\n\t"é": ["é", 30]\r\n}').position(("é", 1)) == (2, 13)


def test_repeated_keys_are_the_ones_that_lose():
    document = Document(SAMPLE)
    assert [(path, SAMPLE[node.start : node.end]) for path, node in document.repeated_keys()] == [(("é", "d"), "null")]


@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 500_000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(PastLimit):
        Document("[" * depth + "]" * depth)


def test_comments_and_trailing_commas_are_read_past():
    slips, meant = find_problems('{"a": "http://x", // why\n "b": [1, /* , */ ],}')
    assert [slip.kind for slip in slips] == ["comment", "trailing-comma", "comment", "trailing-comma"]
    assert meant.value == {"a": "http://x", "b": [1]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1}}', "after the end"),
        ("{'a': 1}", "straight double quotes"),
        ('{"a": NaN}', "NaN"),
        ('{"a": 1', "ends before"),
        ('{"a": "C:\\x"}', "backslash"),
        ('{\xa0"a": 1}', "U+00A0"),
        ("{\n<<<<<<< HEAD\n}", "merge conflict"),
        ('{\0"\0', "UTF-16"),
    ],
)
def test_the_cause_is_named(text, cause):
    assert cause in find_problems(text)[0][0].cause
