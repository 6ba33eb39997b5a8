"""What every use of a stored splice model starts with: which model, and which of its nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from pydantic import Field

from cladesite.errors import DataError
from cladesite.options import Option, Options
from cladesite.services.tasks import Outcome

if TYPE_CHECKING:
    from cladesite.registry.versions import Version
    from cladesite.services.models import Models
    from cladesite.splice.scanning.scanner import Scanner

STARTER = "eukaryotes"
EXAMPLE_SEQUENCES: list[Any] = [
    {
        "id": "HBB",
        "sequence": (
            "ATGGTGCATCTGACTCCTGAGGAGAAGTCTGCCGTTACTGCCCTGTGGGGCAAGGTGAACGTGGATGAAGTTGGTGGTGAGGCCCTGGGCAGgttggtat"
            "caaggttacaagacaggtttaaggagaccaatagaaactgggcatgtggagacagagaagactcttgggtttctgataggcactgactctctctgcctat"
            "tggtctattttcccacccttagGCTGCTGGTGGTCTACCCTTGGACCCAGAGGTTCTTTGAGTCCTTTGGGGATCTGTCCACTCCTGATGCTGTTATGGG"
            "CAACCCTAAGGTGAAGGCTCATGGCAAGAAAGTGCTCGGTGCCTTTAGTGATGGCCTGGCTCACCTGGACAACCTCAAGGGCACCTTTGCCACACTGAGT"
            "GAGCTGCACTGTGACAAGCTGCACGTGGATCCTGAGAACTTCAGGgtgagtctatgggacgcttgatgttttctttccccttcttttctatggttaagtt"
            "catgtcatagg"
        ),
    }
]
"""The start of human beta-globin, with its introns in lower case."""


class Served(NamedTuple):
    version: Version
    scanner: Scanner
    note: str
    genetic_code: int | None
    """None for the node's own."""

    def answer(self, notes: Iterable[str] = (), **more: Any) -> dict[str, Any]:
        """Every answer says which model and node gave it."""
        return {
            "model": self.version.label,
            "organism": self.scanner.node,
            **more,
            "notes": [self.note, *notes],
        }

    def outcome(self, notes: Iterable[str], **more: Any) -> Outcome:
        return Outcome(**self.answer(notes, **more))


class Serving(Options):
    model: Annotated[str, Option("name, name@3 or name@alias.", "MODEL")] = STARTER
    organism: Annotated[
        str | None,
        Field(max_length=300),
        Option("Any eukaryote's name or NCBI id, or a node of the model. By default, the best fit."),
    ] = None

    def serve(self, models: Models, sample: Callable[[], list[Any]], context: bool) -> Served:
        """`sample` gives stretches of base codes."""
        from cladesite.splice.serving import choose_serving

        version, model = models.splice(self.model)
        node, code, why = choose_serving(model, self.organism, sample(), self.given_code)
        return Served(
            version, model.scanner(node, context, code), f"Served by {version}, node {node}{why}", code
        )

    @property
    def given_code(self) -> int | None:
        return None


class Sequence(Options):
    id: str | None = Field(None, min_length=1, max_length=1000, description="By default, its place from 1.")
    sequence: str = Field(description="DNA or RNA in either case; white space is ignored.")


def read_sequences(sequences: list[Sequence]) -> dict[str, bytes]:
    """A request's letters by id, held to the same rules as a FASTA's."""
    from cladesite.formats.fasta import WHITE_SPACE, check_dna

    records: dict[str, bytes] = {}
    for number, entry in enumerate(sequences, 1):
        name = entry.id or str(number)
        letters = entry.sequence.encode(errors="replace").translate(None, WHITE_SPACE)
        if name in records:
            raise DataError(f"Two sequences have the id {name!r}.")
        if not letters:
            raise DataError(f"Sequence {name!r} is empty.")
        if letters.startswith(b">"):
            raise DataError(f"Sequence {name!r} starts with a FASTA title. Send its letters alone.")
        check_dna(letters, f"Sequence {name!r}")
        records[name] = letters
    return records
