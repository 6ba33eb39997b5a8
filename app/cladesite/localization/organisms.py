"""What the organism says about where its proteins can be."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from cladesite.taxonomy import Identity

_PLASTID = re.compile("plastid|chloroplast|thylakoid|apicoplast", re.IGNORECASE)
KINGDOMS = "Metazoa", "Fungi", "Viridiplantae", "Other"


class Organism(NamedTuple):
    kingdom: str = ""
    may_have_plastids: bool = True
    objection: str = ""
    """Why it is no eukaryote."""
    column: str = ""
    """The record's column that names it, if one does."""

    @classmethod
    def of(cls, identity: "Identity", column: str = "") -> "Organism":
        taxon = identity.taxon
        # Hardly any protist in training has a plastid, so its kingdom would rule out an alga's.
        kingdom = "" if taxon.kingdom == "Other" and taxon.may_have_plastids else taxon.kingdom
        return cls(kingdom or "", taxon.may_have_plastids, identity.objection or "", column)


ANY_EUKARYOTE = Organism()


def are_plastids(classes: list[str]) -> list[bool]:
    return [bool(_PLASTID.search(name)) for name in classes]


def plant_sign(kingdoms: np.ndarray) -> np.ndarray:
    """1 for a plant, -1 for an animal or a fungus, and otherwise 0."""
    return (kingdoms == "Viridiplantae").astype(np.float32) - np.isin(kingdoms, ("Metazoa", "Fungi"))


def kingdom_flags(kingdoms: np.ndarray) -> np.ndarray:
    """(proteins, KINGDOMS), with none set where the kingdom is unknown."""
    return (kingdoms[:, None] == np.array(KINGDOMS)).astype(np.float32)
