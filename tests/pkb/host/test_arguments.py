import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp.types import Tool

from pkb.host.arguments import parse_arguments, signature
from pkb.host.errors import HostError

TOOL = Tool(
    name="find",
    input_schema={
        "type": "object",
        "properties": {
            "query": {"type": "string"},
            "tag": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            "limit": {"type": ["integer", "null"]},
            "year": {"$ref": "#/$defs/Year"},
            "extra": True,
        },
        "required": ["query"],
        "$defs": {"Year": {"type": "string", "enum": ["2027"]}},
    },
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def test_the_schema_decides_each_type():
    words = ["query=a=b", "tag=null", "limit=3", "year=2027", "extra=not json"]
    expected = {"query": "a=b", "tag": "null", "limit": 3, "year": "2027", "extra": "not json"}
    assert parse_arguments(words, TOOL) == expected


@given(st.text(), JSON)
def test_text_and_json_arrive_unchanged(text, value):
    words = [f"query={text}", f"extra={json.dumps(value)}"]
    assert parse_arguments(words, TOOL) == {"query": text, "extra": value}


def test_an_unlisted_tool_takes_what_it_is_given():
    assert parse_arguments(["a=1", "b=two"], None) == {"a": 1, "b": "two"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["query=a", "garden"], "key=value"),
        (["query=a", "tags=b"], "no argument tags. Usage: find"),
        (["query=a", "query=b"], "twice"),
        (["query=a", "limit=few"], "limit must be JSON of type integer"),
        (["query=a", "limit=NaN"], "limit must be JSON"),
        (["tag=a"], "Missing: query"),
    ],
)
def test_a_slip_is_named(words, message):
    with pytest.raises(HostError, match=message):
        parse_arguments(words, TOOL)


def test_the_signature():
    expected = "find query=STRING [tag=STRING] [limit=INTEGER] [year=STRING] [extra=VALUE]"
    assert signature(TOOL) == expected
