import html
import json
import re

import markdown

from grader import viewer
from pkb.host.wire import HANDSHAKE, STATELESS
from tests.site.frames import HOSTILE, client, everywhere, server


def frames_in(page):
    blocks = re.findall(r'<pre class="trace-json">(.*?)</pre>', page, re.DOTALL)
    return [json.loads(html.unescape(block)) for block in blocks]


def test_every_frame_is_in_the_html_and_its_text_stays_text():
    frames = everywhere(HOSTILE)
    page = viewer.page(HOSTILE, {HANDSHAKE: frames})
    assert frames_in(page) == [frame["message"] for frame in frames]
    assert page.count("<script") == 1
    assert "<img" not in page


def test_markdown_in_a_note_does_nothing_to_the_page_that_embeds_it():
    note = 'a\n\n```python\nb\n```\n\n# c\n--8<-- "LICENSE"\n\n**d** `e` [f](g.md)'
    fragment = viewer.fragment("note", {HANDSHAKE: everywhere(note)})
    extensions = ["md_in_html", "pymdownx.snippets", "pymdownx.superfences"]
    assert markdown.markdown(fragment, extensions=extensions) == fragment.strip()


def test_a_question_that_is_never_answered_says_so():
    asked = server(id=1, result={"resultType": "input_required", "inputRequests": {"q": {}}})
    again = client(id=2, method="tools/call", params={"inputResponses": {"q": {}}})
    assert "gave up" in viewer.fragment("refused", {STATELESS: [asked]})
    answered = viewer.fragment("answered", {STATELESS: [asked, again]})
    assert "gave up" not in answered
    assert "answers frame 1" in answered
