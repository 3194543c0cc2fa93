import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claude_hooks.errors import CommandError
from claude_hooks.jsontext.document import Document, lookup
from claude_hooks.jsontext.edits import END, Delete, Insert, Put, Rename, apply

keys = st.text('ab"\\é{[,: \n', max_size=3)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | keys
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
)
gaps = st.sampled_from(["", "", " ", "\n", "\n  ", "\r\n\t", "  "])


@st.composite
def documents(draw):
    """Written by a formatter, or with any white space anywhere."""

    def scattered(value):
        if isinstance(value, dict):
            parts = [f"{scattered(key)}:{scattered(item)}" for key, item in value.items()]
            text = "{" + (",".join(parts) or draw(gaps)) + "}"
        elif isinstance(value, list):
            text = "[" + (",".join(map(scattered, value)) or draw(gaps)) + "]"
        else:
            text = json.dumps(value, ensure_ascii=draw(st.booleans()))
        return draw(gaps) + text + draw(gaps)

    value = draw(st.dictionaries(keys, values, min_size=1, max_size=4))
    indent = draw(st.sampled_from(["scattered", None, 0, 2, 4, "\t"]))
    if indent == "scattered":
        return Document(scattered(value))
    return Document(json.dumps(value, indent=indent).replace("\n", draw(st.sampled_from(["\n", "\r\n"]))) + draw(gaps))


def paths(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from paths(value[key], (*path, key))


def pick(data, document, wanted=lambda path: path):
    return data.draw(st.sampled_from([path for path in paths(document.value) if wanted(path)]))


def differs_by_one_stretch(longer, shorter):
    start = next((at for at, pair in enumerate(zip(longer, shorter, strict=False)) if pair[0] != pair[1]), len(shorter))
    return longer[:start] + longer[start + len(longer) - len(shorter) :] == shorter


@given(documents(), values, st.data())
def test_put_changes_that_value_and_no_other_byte(document, value, data):
    path = pick(data, document)
    expected, node = json.loads(document.text), document.node(path)
    lookup(expected, path[:-1])[path[-1]] = value
    text = apply(document, Put(path, value)).text
    assert json.loads(text) == expected
    assert text.startswith(document.text[: node.start])
    assert text.endswith(document.text[node.end :])


@settings(max_examples=200)
@given(documents(), values, st.data())
def test_insert_only_adds_text_and_delete_takes_it_back(document, value, data):
    parent = pick(data, document, lambda path: isinstance(lookup(document.value, path), dict | list))
    siblings = lookup(document.value, parent)
    place = data.draw(st.integers(0, len(siblings)))
    path = (*parent, "new" if isinstance(siblings, dict) else place)
    longer = apply(document, Insert(path, value, place))
    assert lookup(json.loads(longer.text), path, "absent") == value
    assert differs_by_one_stretch(longer.text, document.text)
    restored = apply(longer, Delete(path))
    assert json.loads(restored.text) == document.value
    if siblings and place in (0, len(siblings)):
        assert restored.text == document.text


@given(documents(), st.data())
def test_delete_only_removes_text(document, data):
    path = pick(data, document)
    expected = json.loads(document.text)
    del lookup(expected, path[:-1])[path[-1]]
    text = apply(document, Delete(path)).text
    assert json.loads(text) == expected
    assert differs_by_one_stretch(document.text, text)


@given(documents(), st.data())
def test_many_deletions_all_refer_to_the_original(document, data):
    leaves = [path for path in paths(document.value) if not isinstance(lookup(document.value, path), dict | list)]
    chosen = [path for path in leaves if data.draw(st.booleans())]
    expected = json.loads(document.text)
    for path in reversed(chosen):
        del lookup(expected, path[:-1])[path[-1]]
    assert json.loads(apply(document, *map(Delete, chosen)).text) == expected


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("[1, 2, 3]", Delete((0,)), "[2, 3]"),
        ("[1, 2, 3]", Delete((2,)), "[1, 2]"),
        ("[\n  1\n]", Delete((0,)), "[]"),
        ('{\n  "a": 1,\n  "b": 2\n}', Delete(("a",)), '{\n  "b": 2\n}'),
        ('{\n  "a": 1,\n  "b": 2\n}', Delete(("b",)), '{\n  "a": 1\n}'),
        ('{ "a": 1 }', Delete(("a",)), "{}"),
        ('{"a": 1, "b": 2, "a": 3}', Delete(("a",)), '{"b": 2}'),
        ('{"a": 1, "a": 3}', Put(("a",), 4), '{"a": 1, "a": 4}'),
        ('{"a" : 1}', Rename(("a",), "b"), '{"b" : 1}'),
        ('{\n\t"a": ["x", "y"]\n}', Put(("a", END), "z"), '{\n\t"a": ["x", "y", "z"]\n}'),
        ('{\r\n\t"a": 1\r\n}', Put(("b", END), 2), '{\r\n\t"a": 1,\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'),
        ('{"a":1}', Put(("b", "c"), [1, 2]), '{"a":1,"b":{"c":[1,2]}}'),
        ('[\n    {"a": 1}\n]', Put((END,), {"b": 2}), '[\n    {"a": 1},\n    {"b": 2}\n]'),
        ('{"a": "\\u00e9"}', Put(("b",), "ü"), '{"a": "\\u00e9", "b": "\\u00fc"}'),
        ('{"a": "é"}', Put(("b",), "ü"), '{"a": "é", "b": "ü"}'),
        ('{"a": null}', Put(("a", "b"), 1), '{"a": {"b": 1}}'),
        ("", Put(("a",), 1), '{\n  "a": 1\n}\n'),
    ],
)
def test_new_text_follows_the_style(before, edit, after):
    assert apply(Document(before), edit).text == after


def test_a_value_in_the_way_is_not_overwritten():
    with pytest.raises(CommandError, match="a is not an object"):
        apply(Document('{"a": "text"}'), Put(("a", "b"), 1))
