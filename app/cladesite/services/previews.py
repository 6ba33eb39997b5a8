"""How training would read uploaded files, shown before it starts. Each preview runs the real reader."""

from abc import abstractmethod
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from cladesite.errors import DataError, LimitError
from cladesite.formats import two_bit
from cladesite.formats.annotation.flat_features import is_flat_file
from cladesite.formats.opening import open_binary
from cladesite.formats.proteins import is_fasta, read_protein_table
from cladesite.formats.tables import SERVER_LIMITS, limited, read_table
from cladesite.options import InputFile, Word
from cladesite.services.files import Files
from cladesite.services.localization_training import LocalizationLearning
from cladesite.services.splice_training import BareGenome, Name, SiteKind
from cladesite.services.tasks import Task

LARGEST_FILE = 2**30
"""Decompressed bytes of a genome. This and the other limits keep the wait to seconds."""
LARGEST_ANNOTATION = 128 * 2**20
MOST_CONTIGS = 200_000
MOST_ANNOTATION_LINES = 1_000_000
_ROWS_SHOWN = 5
_LETTERS_SHOWN = 40


class ColumnHead(BaseModel):
    name: str
    cells: list[str] = Field(description="Its first few.")


class Preview(BaseModel):
    counts: dict[str, int] = Field(description="What was found: introns, tips, records and so on.")
    notes: list[str] = Field(description="What was reconciled or left out, and why.")
    columns: list[ColumnHead] = []
    roles: dict[str, str] = Field(default={}, description="What each column serves as.")
    classes: dict[str, int] = Field(default={}, description="The records in each class.")


class Reading(Task):
    model_config = ConfigDict(defer_build=False)

    def check_sizes(self) -> None:
        """Raises a `LimitError` if reading the files would take more than a moment."""
        _check_unpacked(self.input_files(), SERVER_LIMITS.bytes)

    @abstractmethod
    def read(self) -> Preview: ...


class GenomeReading(Reading, BareGenome):
    kind: Literal["genome"]
    annotation: InputFile | None = None
    genetic_code: int = 1

    def check_sizes(self) -> None:
        _check_genome(self.fasta)
        if self.annotation and is_flat_file(self.annotation):
            _check_unpacked([self.annotation], LARGEST_ANNOTATION)  # Most of its lines are only sequence.
        elif self.annotation:
            _check_unpacked([self.annotation], LARGEST_ANNOTATION, lines=MOST_ANNOTATION_LINES)

    def read(self) -> Preview:
        from cladesite.splice.loading import load_genome

        genome = load_genome(self.organism, self.fasta, self.annotation, self.genetic_code)
        counts = {"contigs": len(genome.contigs), "bases": sum(map(len, genome.contigs))}
        if self.annotation:
            counts |= {"transcripts": len(genome.transcripts), "introns": len(genome.introns)}
        return Preview(counts=counts, notes=genome.notes)


class TreeReading(Reading):
    kind: Literal["tree"]
    tree: InputFile
    organisms: list[Name] = Field([], max_length=1000, description="To look up in the tree.")

    def read(self) -> Preview:
        from cladesite.formats.newick import read_newick

        tree = read_newick(self.tree)
        found, notes = set(), []
        for organism in self.organisms:
            try:
                found.add(tree.find(organism))
            except DataError as error:
                notes.append(str(error))
        tips = len(tree.tips)
        counts = {"tips": tips, "clades": len(tree.parent) - tips, "organisms found": len(found)}
        return Preview(counts=counts, notes=notes)


class WindowsReading(Reading):
    kind: Literal["windows"]
    windows: InputFile
    organism: Name | None = None
    site_kind: SiteKind | None = None
    site_offset: int | None = Field(None, ge=0)

    def read(self) -> Preview:
        from cladesite.splice.dna import KINDS
        from cladesite.splice.training.windows.table import read_windows

        table = read_windows(self.windows, self.organism, self.site_kind, self.site_offset)
        counts = {"organisms": len(table.organisms)}
        for kind, aligned in table.kinds.items():
            labels = aligned.examples.labels
            counts |= {f"{KINDS[kind]}s": int(labels.sum()), f"{KINDS[kind]} decoys": int((~labels).sum())}
        return Preview(counts=counts, notes=table.notes)


class TableReading(Reading):
    """The columns of a table or a protein FASTA, before any is chosen as the label."""

    kind: Literal["table"]
    records: InputFile
    columns: list[Word] = Field([])

    def check_sizes(self) -> None:
        if is_fasta(self.records):  # Its reader holds a whole record, however long.
            super().check_sizes()

    def read(self) -> Preview:
        read = read_protein_table if is_fasta(self.records) else partial(read_table, names=self.columns)
        try:
            table = read(self.records)
            counts = {"rows": len(table)}
        except LimitError:
            table, counts = read(self.records, most_rows=_ROWS_SHOWN), {}
            table.notes.append(f"{table.source} is large, so only its first rows were read.")
        columns = [
            ColumnHead(name=name, cells=[cell[:_LETTERS_SHOWN] for cell in cells[:_ROWS_SHOWN]])
            for name, cells in zip(table.names, table.columns, strict=True)
        ]
        return Preview(counts=counts | {"columns": len(columns)}, notes=table.notes, columns=columns)


class RecordsReading(Reading, LocalizationLearning):
    """Takes the keys of a train_localization job."""

    kind: Literal["records"]

    def read(self) -> Preview:
        from cladesite.localization.loading import load_dataset
        from cladesite.localization.training.classes import labelled_records
        from cladesite.localization.training.screening import screened_attributes

        dataset = load_dataset(self.sources())
        layout, notes = dataset.layout, dataset.notes
        labelled = labelled_records(dataset, self.classes, self.multi_label, notes)
        attributes = screened_attributes(dataset.attributes, labelled, dataset.trusted, notes)
        named = {layout.id: "id", layout.sequence: "sequence", self.group: "group"}
        roles = named | {each.name: each.type for each in attributes} | dict.fromkeys(layout.labels, "label")
        counts = {
            "records": len(dataset.records),
            "labelled": len(labelled.records),
            "attributes": len(attributes),
            "sequences": sum(bool(record.sequence) for record in dataset.records),
            "interactions": sum(len(edges.ends) for edges in dataset.edges),
        }
        return Preview(
            counts=counts,
            notes=notes,
            roles={column: roles.get(column, "left out") for column in layout.columns},
            classes=dict(zip(labelled.classes, labelled.targets.sum(0).tolist(), strict=True)),
        )


AnyReading = Annotated[
    GenomeReading | TreeReading | WindowsReading | TableReading | RecordsReading, Field(discriminator="kind")
]


def preview(reading: Reading, files: Files) -> Preview:
    """The reading names its files by id, as a job does."""
    with TemporaryDirectory() as scratch, limited(SERVER_LIMITS):
        paths = {file_id: _lay_out(str(file_id), files, Path(scratch)) for file_id in reading.input_files()}
        reading = reading.with_files(paths.__getitem__)
        try:
            reading.check_sizes()
            return reading.read()
        except LimitError as error:
            raise LimitError(f"{error} That is too large to preview. Training has higher limits.") from None


def _lay_out(file_id: str, files: Files, scratch: Path) -> Path:
    """Under the user's own name for it, which messages repeat."""
    file = files.get(file_id)
    if file.size > LARGEST_FILE:
        raise LimitError(f"{file.name} is too large to preview. Training reads it all the same.")
    path = scratch / file.id / file.name
    path.parent.mkdir()
    files.storage.lay_out(file.id, path)
    return path


def _check_genome(path: Path) -> None:
    with open_binary(path) as stream:
        start = stream.read(12)
    if start.startswith(two_bit.SIGNATURES):
        if two_bit.version_and_count(start)[1] > MOST_CONTIGS:
            raise LimitError(f"{path.name} has over {MOST_CONTIGS:,} sequences.")
        _check_unpacked([path], LARGEST_FILE // two_bit.BASES_A_BYTE)
    elif is_flat_file(path):
        _check_unpacked([path], LARGEST_ANNOTATION)
    else:
        _check_unpacked([path], LARGEST_FILE, sequences=MOST_CONTIGS)


def _check_unpacked(paths: list[Path], most_bytes: int, **most: int) -> None:
    """`most` limits the `sequences` or the `lines`."""
    seen: Counter[str] = Counter()
    for path in paths:
        with open_binary(path) as stream:
            while block := stream.read(2**20):
                seen["bytes"] += len(block)
                seen.update({unit: block.count(b">" if unit == "sequences" else b"\n") for unit in most})
                for unit, limit in {"bytes": most_bytes, **most}.items():
                    if seen[unit] > limit:
                        raise LimitError(f"{path.name} brings the data to over {limit:,} {unit}.")
