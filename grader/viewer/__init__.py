"""The trace viewer: recorded frames as HTML that reads well as it is, and that a script plays."""

import json
from pathlib import Path

import jinja2

from grader.viewer.meanings import ERA_NAMES, meaning
from pkb.host.sequence import arrows
from pkb.host.wire import Frame

__all__ = ["ERA_NAMES", "fragment", "page"]

ASSETS = Path(__file__).resolve().parents[2] / "lessons" / "assets"

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_templates.filters["json"] = lambda value: json.dumps(value, indent=2, ensure_ascii=False)
_templates.globals |= {"arrows": arrows, "meaning": meaning, "era_names": ERA_NAMES}


def fragment(title: str, traces: dict[str, list[Frame]], command: str = "") -> str:
    """The viewer, for a page that already loads trace.css and trace.js. The keys name the eras."""
    template = _templates.get_template("fragment.html")
    return template.render(title=title, traces=traces, command=command)


def page(title: str, traces: dict[str, list[Frame]]) -> str:
    """The viewer as a whole page that needs no other file."""
    return _templates.get_template("page.html").render(
        title=title,
        traces=traces,
        command="",
        style=(ASSETS / "trace.css").read_text(encoding="utf-8"),
        script=(ASSETS / "trace.js").read_text(encoding="utf-8"),
    )
