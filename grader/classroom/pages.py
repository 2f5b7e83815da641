"""The HTML templates in this folder. Whatever is put into one stays text."""

from pathlib import Path

import jinja2

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
)


def render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values)
