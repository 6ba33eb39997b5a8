"""Showing a piece of a user's file in a message."""

_NOT_TEXT = "(bytes that are not text)"


def readable(text: str) -> str:
    return text if "\ufffd" not in text and text.replace("\t", " ").isprintable() else _NOT_TEXT


def quoted(text: str, most: int = 30) -> str:
    """The start of the text in quotes."""
    start = readable(text[:most])
    return start if start == _NOT_TEXT else repr(start)
