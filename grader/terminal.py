"""Text from a student's files or process, made safe to show."""

import re


def plain(text: str) -> str:
    """Replace the characters that would drive a terminal, or that no file can hold."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)
