"""A model as a manifest and arrays, to bytes and back. Needs no database."""

from cladesite.modelfile.stored import (
    Arrays,
    Member,
    StoredModel,
    lines_array,
    lines_of,
    nested,
    prefixed,
    stacked,
    stored_by_name,
    unstacked,
)

__all__ = [
    "Arrays",
    "Member",
    "StoredModel",
    "lines_array",
    "lines_of",
    "nested",
    "prefixed",
    "stacked",
    "stored_by_name",
    "unstacked",
]
