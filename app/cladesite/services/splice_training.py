"""Training a splice model, from genomes or from labelled windows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from cladesite.multitask.phylogeny import Phylogeny, name_key, tidy_name
from cladesite.options import InputFile, Option, Options, Threads, examples, options_of
from cladesite.progress import Progress
from cladesite.services.tasks import Task, TrainingTask
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.svm.settings import SvmSettings

if TYPE_CHECKING:
    from cladesite.modelfile import StoredModel
    from cladesite.services.models import Models
    from cladesite.splice.loading.genome import Genome

Name = Annotated[str, Field(max_length=300, pattern=r"[^\s_]")]
SiteKind = Literal["donor", "acceptor"]
NoContext = Annotated[bool, Option("Use the site models alone, without gene structure.")]
SvmOptions: Any = options_of(SvmSettings, without=["method"])
AllSvmOptions: Any = options_of(SvmSettings)
SpliceOptions: Any = options_of(SpliceSettings)
EXAMPLE_GENOMES: list[Any] = [
    {"organism": name, "fasta": f"genomes/{name}.fa", "annotation": f"genomes/{name}.gff3"}
    for name in ("Alpha_prima", "Beta_prima")
]


class BareGenome(Options):
    organism: Name
    fasta: InputFile

    def load(self, genetic_code: int = 1) -> Genome:
        from cladesite.splice.loading import load_genome

        annotation = self.annotation if isinstance(self, AnnotatedGenome) else None
        return load_genome(tidy_name(self.organism), self.fasta, annotation, genetic_code)


class AnnotatedGenome(BareGenome):
    annotation: InputFile = Field(description="GFF3, GTF, BED12, junction BED or STAR SJ.out.tab.")


Genomes = Annotated[
    list[AnnotatedGenome],
    Option("A GFF3 that embeds its FASTA is given twice.", "ORGANISM FASTA ANNOTATION", flag="--genome"),
]


class SpliceData(Task):
    tree: Annotated[InputFile | None, Option("Newick. One organism needs none.")] = None
    genomes: Genomes = Field([])
    windows: Annotated[
        InputFile | None, Option("Labelled windows: the columns label and sequence.", "TABLE")
    ] = None
    organism: Annotated[Name | None, Option("Of windows that have no organism column.")] = None
    site_kind: Annotated[SiteKind | None, Option("Of windows that have no kind column.", flag="--kind")] = (
        None
    )
    site_offset: Annotated[int | None, Field(ge=0), Option("The bases of a window before its GT or AG.")] = (
        None
    )
    no_context: NoContext = False
    genetic_code: Annotated[dict[Name, int], Option("An NCBI translation table.", "ORGANISM TABLE")] = Field(
        {}
    )
    similarity_matrix: Annotated[
        InputFile | None, Option("Your own similarity of each organism to each.")
    ] = None
    threads: Threads = None


@dataclass
class GenomeFiles:
    """Reads one genome at a time, so that they are never all in memory."""

    files: list[BareGenome]
    genetic_codes: dict[str, int]

    def __len__(self) -> int:
        return len(self.files)

    def __iter__(self) -> Iterator[Genome]:
        return (entry.load(self.genetic_codes.get(tidy_name(entry.organism), 1)) for entry in self.files)


class SpliceLearning(SvmOptions, SpliceOptions, SpliceData):
    """The data and the settings, which training and comparing share."""

    def genome_files(self) -> list[BareGenome]:
        return list(self.genomes)

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        if bool(self.genome_files()) == bool(self.windows):
            raise ValueError("Give either genomes or a table of windows to learn from.")
        if not self.windows and (self.organism or self.site_kind or self.site_offset is not None):
            raise ValueError("An organism, a kind of site and a site offset apply only to windows.")
        if "similarity" in self.model_fields_set and self.similarity_matrix:
            raise ValueError("Give either a similarity or a similarity matrix.")
        given = Counter(name_key(entry.organism) for entry in self.genome_files())
        if repeated := [organism for organism, count in given.items() if count > 1]:
            raise ValueError(f"{repeated[0]} is given more than once; an organism has one genome.")
        if unknown := [organism for organism in self.genetic_code if name_key(organism) not in given]:
            raise ValueError(f"A genetic code is set for {unknown[0]}, which is not among the genomes.")
        SvmSettings(**self.values_for(SvmSettings))
        return self

    def _genetic_codes(self) -> dict[str, int]:
        spelled = {name_key(entry.organism): tidy_name(entry.organism) for entry in self.genome_files()}
        return {spelled[name_key(organism)]: table for organism, table in self.genetic_code.items()}

    def settings(self) -> SpliceSettings:
        options = self.values_for(SvmSettings)
        if self.similarity_matrix:
            from cladesite.formats.similarity import read_similarity

            options["similarity"] = read_similarity(self.similarity_matrix)
        svm = SvmSettings(**options)
        return SpliceSettings(svm, not self.no_context, self.coverage, self.seed, self._genetic_codes())

    def load_genomes(self) -> GenomeFiles:
        return GenomeFiles(self.genome_files(), self._genetic_codes())

    def phylogeny(self) -> Phylogeny | None:
        from cladesite.formats.newick import read_newick

        return read_newick(self.tree) if self.tree else None


class TrainSplice(AllSvmOptions, SpliceLearning, TrainingTask):
    """Train splice-site models along a phylogeny."""

    model_config = examples(
        {
            "kind": "train_splice",
            "name": "my-splice",
            "tree": "tree.nwk",
            "genomes": EXAMPLE_GENOMES,
            "no_context": True,
        }
    )
    model_kind = "splice"

    kind: Literal["train_splice"] = "train_splice"
    unannotated: Annotated[
        list[BareGenome], Option("Adapt to a genome with no labels.", "ORGANISM FASTA")
    ] = Field([])
    base: Annotated[
        str | None, Option("Add to a stored model, placed by the tree or the parent.", "MODEL")
    ] = None
    parent: Annotated[
        Name | None, Option("Where in the base model's tree the organisms belong.", "CLADE")
    ] = None

    def genome_files(self) -> list[BareGenome]:
        return [*self.genomes, *self.unannotated]

    @model_validator(mode="after")
    def _check_placement(self) -> Self:
        if self.parent and not self.base:
            raise ValueError("A parent is a clade of a base model, and no base is given.")
        if not (self.genomes or self.windows or self.base):
            raise ValueError("An unannotated genome needs a base model, or annotated genomes beside it.")
        return self

    def train(self, models: Models, progress: Progress) -> StoredModel:
        base = models.splice(self.base).model if self.base else None
        tree, settings = self.phylogeny(), self.settings()
        if self.windows:
            from cladesite.splice.training.windows import train_from_windows

            layout = self.organism, self.site_kind, self.site_offset
            model = train_from_windows(
                self.windows, tree, settings, *layout, base, self.parent, self.threads, progress
            )
        else:
            from cladesite.splice.training import train_splice

            model = train_splice(
                self.load_genomes(), tree, settings, base, self.parent, self.threads, progress
            )
        return model.to_stored()
