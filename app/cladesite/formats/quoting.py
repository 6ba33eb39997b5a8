"""Showing a piece of a user's file in a message."""

import re

_RAW_BYTES = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")
_NOT_TEXT = "(bytes that are not text)"


def readable(text: str) -> str:
    return _NOT_TEXT if _RAW_BYTES.search(text) else text


def quoted(text: str, most: int = 30) -> str:
    """The start of the text in quotes."""
    start = readable(text[:most])
    return start if start == _NOT_TEXT else repr(start)
