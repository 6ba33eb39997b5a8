"""Training a splice model, from genomes or from labelled windows."""

from collections import Counter
from dataclasses import fields
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from cladesite.modelfile import StoredModel
from cladesite.multitask.phylogeny import Phylogeny, name_key, tidy_name
from cladesite.multitask.settings import CostSearch, Distance, Method, Solver
from cladesite.progress import Progress, portion
from cladesite.services.models import Models
from cladesite.services.tasks import InputFile, Options, Seed, Task, Threads, TrainingTask
from cladesite.splice.settings import Coverage, SpliceSettings
from cladesite.splice.svm.settings import SvmSettings

if TYPE_CHECKING:
    from cladesite.splice.loading.genome import Genome

Name = Annotated[str, Field(max_length=300, pattern=r"[^\s_]")]
SiteKind = Literal["donor", "acceptor"]
EXAMPLE_GENOMES: list[Any] = [
    {"organism": name, "fasta": f"genomes/{name}.fa", "annotation": f"genomes/{name}.gff3"}
    for name in ("Alpha_prima", "Beta_prima")
]
_READING = 0.1


class BareGenome(Options):
    organism: Name
    fasta: InputFile

    def load(self, genetic_code: int = 1) -> "Genome":
        from cladesite.splice.loading import load_genome

        annotation = self.annotation if isinstance(self, AnnotatedGenome) else None
        return load_genome(tidy_name(self.organism), self.fasta, annotation, genetic_code)


class AnnotatedGenome(BareGenome):
    annotation: InputFile = Field(description="GFF3, GTF, BED12, junction BED or STAR SJ.out.tab.")


class SpliceLearning(Task):
    """The data and the SVM settings, which training and comparing share. Unset ones take their defaults."""

    tree: InputFile | None = Field(None, description="Newick. One organism needs none.")
    genomes: list[AnnotatedGenome] = Field([], description="Each organism's genome and annotation.")
    windows: InputFile | None = Field(None, description="A table with the columns label and sequence.")
    organism: Name | None = Field(None, description="Of windows that have no organism column.")
    site_kind: SiteKind | None = Field(None, description="Of windows that have no kind column.")
    site_offset: int | None = Field(None, ge=0, description="The bases of a window before its GT or AG.")
    coverage: Coverage = "auto"
    no_context: bool = False
    genetic_code: dict[Name, int] = Field({}, description="NCBI translation tables, by organism.")
    solver: Solver | None = None
    cost: float | CostSearch | None = None
    relief: float | None = None
    degree: int | None = None
    spectrum_order: int | None = None
    similarity: Distance | None = None
    similarity_matrix: InputFile | None = None
    tolerance: float | None = None
    seed: Seed = 0
    threads: Threads = None

    def genome_files(self) -> list[BareGenome]:
        return list(self.genomes)

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        if bool(self.genome_files()) == bool(self.windows):
            raise ValueError("Give either genomes or a table of windows to learn from.")
        if not self.windows and (self.organism or self.site_kind or self.site_offset is not None):
            raise ValueError("An organism, a kind of site and a site offset apply only to windows.")
        if self.similarity and self.similarity_matrix:
            raise ValueError("Give either a similarity or a similarity matrix.")
        given = Counter(name_key(entry.organism) for entry in self.genome_files())
        if repeated := [organism for organism, count in given.items() if count > 1]:
            raise ValueError(f"{repeated[0]} is given more than once; an organism has one genome.")
        if unknown := [organism for organism in self.genetic_code if name_key(organism) not in given]:
            raise ValueError(f"A genetic code is set for {unknown[0]}, which is not among the genomes.")
        SvmSettings(**self._svm_options())
        return self

    def _svm_options(self) -> dict[str, Any]:
        return self.model_dump(include={field.name for field in fields(SvmSettings)}, exclude_none=True)

    def _genetic_codes(self) -> dict[str, int]:
        spelled = {name_key(entry.organism): tidy_name(entry.organism) for entry in self.genome_files()}
        return {spelled[name_key(organism)]: table for organism, table in self.genetic_code.items()}

    def settings(self) -> SpliceSettings:
        options = self._svm_options()
        if self.similarity_matrix:
            from cladesite.formats.similarity import read_similarity

            options["similarity"] = read_similarity(self.similarity_matrix)
        svm = SvmSettings(**options)
        return SpliceSettings(svm, not self.no_context, self.coverage, self.seed, self._genetic_codes())

    def load_genomes(self, progress: Progress) -> "tuple[list[Genome], Progress]":
        """The genomes, and the listener for the work that follows."""
        files, codes = self.genome_files(), self._genetic_codes()
        genomes = []
        for done, entry in enumerate(files):
            progress(_READING * done / len(files), f"Reading {entry.organism}")
            genomes.append(entry.load(codes.get(tidy_name(entry.organism), 1)))
        return genomes, portion(progress, _READING, 1)

    def phylogeny(self) -> Phylogeny | None:
        from cladesite.formats.newick import read_newick

        return read_newick(self.tree) if self.tree else None


class TrainSplice(SpliceLearning, TrainingTask):
    """Train splice-site models along a phylogeny."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "kind": "train_splice",
                    "name": "my-splice",
                    "tree": "tree.nwk",
                    "genomes": EXAMPLE_GENOMES,
                    "no_context": True,
                }
            ]
        }
    )
    model_kind = "splice"

    kind: Literal["train_splice"] = "train_splice"
    unannotated: list[BareGenome] = Field([], description="Genomes with no labels, to adapt to.")
    base: str | None = Field(None, description="A stored model to add the organisms to.")
    parent: Name | None = Field(None, description="The clade of the base model that they belong to.")
    method: Method | None = None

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

            genomes, progress = self.load_genomes(progress)
            model = train_splice(genomes, tree, settings, base, self.parent, self.threads, progress)
        return model.to_stored()
