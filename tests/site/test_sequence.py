import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from grader import viewer
from pkb.host.sequence import arrows, diagram
from tests.site.frames import client, everywhere, server

SAMPLE = {"method": "sampling/createMessage", "params": {"messages": [{"content": {"text": "Hi"}}]}}
REPLY = {"model": "tiny", "content": {"type": "text", "text": "Hello"}}


def routes(frames):
    return [f"{arrow.source}>{arrow.target}" for arrow in arrows(frames)]


def test_a_reply_is_paired_by_direction_as_well_as_id():
    frames = [
        client(id=1, method="tools/call"),
        server(id=1, method="roots/list"),
        client(id=1, result={}),
        server(id=1, result={}),
    ]
    assert [(each.method, each.answers) for each in arrows(frames)[2:]] == [
        ("roots/list", 2),
        ("tools/call", 1),
    ]


@pytest.mark.parametrize(
    "frames",
    [
        [server(id=1, **SAMPLE), client(id=1, result=REPLY)],
        [
            server(id=1, result={"resultType": "input_required", "inputRequests": {"q": SAMPLE}}),
            client(id=2, method="tools/call", params={"inputResponses": {"q": REPLY}}),
        ],
    ],
    ids=["handshake", "stateless"],
)
def test_the_model_stands_between_a_question_and_its_answer(frames):
    assert routes(frames) == ["server>client", "client>model", "model>client", "client>server"]
    assert [each.detail for each in arrows(frames)[1:3]] == ["Hi", "[tiny] Hello"]


def test_a_refused_question_never_reaches_the_model():
    frames = [server(id=1, **SAMPLE), client(id=1, error={"code": -1, "message": "No"})]
    assert routes(frames) == ["server>client", "client>server"]
    assert "error -1: No" in diagram(frames)


def test_only_a_second_connection_is_marked_as_new():
    opening = [client(id=1, method="initialize"), server(id=1, result={})]
    fallback = [client(id=1, method="server/discover"), server(id=1, error={"code": -32601})]
    assert diagram(opening * 2).count("new connection") == 1
    assert "new connection" not in diagram(fallback + opening)


@pytest.mark.parametrize(
    "text", ["x" * 5000, "漢字" * 90, "🍞" * 90, "\x1b[2J\x1b]0;title\x07\x9b\r\n\b\u202e\ud800"]
)
def test_any_text_fits_80_columns_and_cannot_drive_the_terminal(text):
    heading, *lines = diagram(everywhere(text)).split("\n")
    assert len(lines) == 13
    assert {cell_len(line) for line in (heading, *lines)} == {79}
    assert all(line.isprintable() for line in lines)


KEYS = "id method params result error code content text messages inputRequests inputResponses type"
values = st.recursive(
    st.sampled_from([None, 1, "", "q", "sampling/createMessage", "elicitation/create"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=8,
)
objects = st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=4)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(objects, objects, st.sampled_from(["tools/call", "sampling/createMessage"]))
def test_whatever_a_peer_puts_in_a_frame_is_drawn(params, result, method):
    frames = [
        server(id=1, method=method, params=params),
        client(id=1, result=result),
        server(id=2, result={**result, "resultType": "input_required"}),
        client(id=3, method=method, params=params),
    ]
    assert "   4 " in diagram(frames)
    assert viewer.fragment("odd", {"era": frames}).count('class="trace-json"') == 4
