import json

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
