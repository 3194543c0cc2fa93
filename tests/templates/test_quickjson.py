import json
from collections import namedtuple
from http import HTTPStatus
from pathlib import Path

import pytest

from claude_hooks_runtime import quickjson

VALUE = {"a": [1, 2.5, True, None, 'é"\n'], "b": {}}


def test_it_agrees_with_json_without_importing_it(monkeypatch):
    text = json.dumps(VALUE)
    monkeypatch.delattr(json, "loads")
    assert quickjson.loads(text) == VALUE
    assert quickjson.dumps(VALUE) == text


def test_a_python_whose_scanner_wants_more_still_works(monkeypatch):
    monkeypatch.delattr(quickjson._Defaults, "strict")
    assert quickjson.loads(json.dumps(VALUE)) == VALUE


@pytest.mark.parametrize("text", ["", '{"a"', "nothing"])
def test_other_text_is_a_value_error(text):
    with pytest.raises(ValueError):
        quickjson.loads(text)


@pytest.mark.parametrize(
    "value",
    [
        (1, ("a", None)),
        {1: 2, None: (), 2.5: 0, False: 1},
        HTTPStatus.OK,
        1e100,
        -0.0,
        "\ud800",
        namedtuple("P", "x")(1),
    ],
    ids=ascii,
)
def test_other_values_are_written_as_json_writes_them(value):
    assert quickjson.dumps(value) == json.dumps(value)


def test_numbers_that_json_lacks_become_null():
    assert quickjson.dumps([float("nan"), float("inf"), float("-inf")]) == "[null, null, null]"


@pytest.mark.parametrize("value", [{1}, b"a", Path("a"), {(1,): 2}], ids=ascii)
def test_a_value_without_a_json_form_is_a_type_error(value):
    with pytest.raises(TypeError):
        quickjson.dumps(value)
