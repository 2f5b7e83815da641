"""The resolver example on lesson 07's page."""

import pytest
from mcp import Client

from lessons.lesson07.lab import person
from lessons.lesson07.lab_resolver import build
from pkb.host.wire import MODES


@pytest.mark.parametrize("mode", MODES.values())
async def test_the_resolver_tags_the_note(mode):
    notes = {"starter": "Feed it."}
    async with Client(build(notes), mode=mode, elicitation_callback=person) as client:
        await client.call_tool("tag_note", {"note_id": "starter"})
    assert notes == {"starter": "Feed it. #bread"}
