"""Telling the user what was left out."""

from cladesite.errors import listing


def counted(heading: str, things: int | list[str], shown: int = 3) -> list[str]:
    """A note that counts the things and names the first few; no note if there are none."""
    if not things:
        return []
    tally = f"{len(things):,} ({listing(things, shown)})" if isinstance(things, list) else f"{things:,}"
    return [f"{heading}: {tally}."]
