"""Gene models and splice junctions, in whichever dialect a program wrote them."""

from cladesite.formats.annotation.reading import read_annotation
from cladesite.formats.annotation.records import (
    Annotation,
    GeneModel,
    Junction,
    ProteinAlignment,
    Span,
    clipped,
    gaps,
    merged,
)

__all__ = [
    "Annotation",
    "GeneModel",
    "Junction",
    "ProteinAlignment",
    "Span",
    "clipped",
    "gaps",
    "merged",
    "read_annotation",
]
