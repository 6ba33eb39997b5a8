"""The one family of expected failures; each knows its HTTP status and its exit code."""

from collections.abc import Iterable
from difflib import get_close_matches


class CladesiteError(Exception):
    """A failure whose message tells the user the cause."""

    title = "Request failed"
    status = 400
    exit_code = 1


class DataError(CladesiteError):
    title = "Bad input data"
    status = 422


class UsageError(CladesiteError):
    title = "Bad options"
    status = 422
    exit_code = 2


class NotFoundError(CladesiteError):
    title = "Not found"
    status = 404


class ConflictError(CladesiteError):
    title = "Conflict"
    status = 409


class LimitError(CladesiteError):
    title = "Past a limit"
    status = 413


class UnavailableError(CladesiteError):
    title = "Unavailable"
    status = 503


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    shown = [str(name) for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def near_names(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names closest to a mistyped one."""
    spelled = {candidate.casefold(): candidate for candidate in known}
    if near := get_close_matches(name[:200].casefold(), spelled, n=5, cutoff=0.5):
        return f"Near names: {listing(spelled[match] for match in near)}."
    return f"Known names: {listing(spelled.values(), 20)}." if spelled else ""
