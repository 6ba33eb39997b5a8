"""The locations in UniProt's "Subcellular location [CC]" text."""

import re

PREFIX = "SUBCELLULAR LOCATION:"
_ASIDES = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]:|Isoform [^:.]{1,40}:")
_PART_OF_ORGANELLE = re.compile(
    r"(Mitochondrion|Nucleus|Endoplasmic reticulum|Golgi apparatus|Lysosome|Vacuole|Peroxisome|Endosome"
    r"|Plastid|Cytoplasmic vesicle|Forespore)\b"
)


def location_terms(text: str) -> list[str]:
    """Terms such as `Nucleus, nucleolus`, without topology, evidence codes and notes."""
    statements = (_ASIDES.sub("", part).partition("Note=")[0] for part in text.split(PREFIX))
    terms = (
        sentence.partition(";")[0].strip() for statement in statements for sentence in statement.split(".")
    )
    return [term for term in terms if term]


def compartment(term: str) -> str:
    """The top of a term's hierarchy, with an organelle's membranes and spaces counted as the organelle."""
    top = term.partition(",")[0]
    organelle = _PART_OF_ORGANELLE.match(top)
    return organelle[1] if organelle else top
