"""What to read, and what to train. Light to import."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from cladesite.errors import UsageError
from cladesite.options import CommaSeparated, InputFile, Option, Repeatable, Seed, Word, as_list
from cladesite.stacking.plan import (
    ROW_KEEPING_LEARNERS,
    TABLE_LEARNERS,
    GeneralizerName,
    LearnerName,
    Level1Input,
    Plan,
    PlannedMember,
    Sampling,
    Split,
)

ATTRIBUTES, INTERACTIONS, SEQUENCE, EMBEDDING = "attributes", "interactions", "sequence", "embedding"
TERMINUS, FAMILIES = "N-terminus", "families"
"""The views that only the `proteins` starter has."""
Recipe = Literal["auto", "carroll-cha"]
EsmSize = Literal["8M", "35M", "150M", "650M"]

_LEARNERS_BY_VIEW: dict[str, tuple[LearnerName, ...]] = {
    ATTRIBUTES: TABLE_LEARNERS,
    INTERACTIONS: ("logistic",),
    SEQUENCE: ("logistic", "kernel-ridge", "perceptron"),
    EMBEDDING: ("logistic",),
}
_LEARNERS_OF_ALL_VIEWS: tuple[LearnerName, ...] = ("logistic", "kernel-ridge", "perceptron")
_RECORDS_FOR_BOOSTING = 5000
"""Boosting doubles the time to train, so it joins only for many proteins with no other evidence."""
_PAPER_LEARNERS: tuple[LearnerName, ...] = ("network", "tree", "nearest-match", "hybrid")
_PLANS = {
    "auto": Plan(()),
    "carroll-cha": Plan((), (("bayes", "network", "tree"),), "half", level1_input="classes", calibrate=False),
}


RecordsFile = Annotated[InputFile, Option("A table, or a protein FASTA.", "RECORDS", positional=True)]
Words = Annotated[Sequence[Word], CommaSeparated]
Label = Annotated[
    Sequence[Word], Repeatable, Option("A name, a number or 'last'; several for T/F columns.", "COLUMN")
]


@dataclass(frozen=True)
class Sources:
    """The files about some genes, and what the user said of the table's columns."""

    records: RecordsFile
    label: Label = ()
    id: Annotated[Word | None, Option("The column that names each record.", "COLUMN")] = None
    columns: Annotated[Words, Option("Names for a table with no header.", "A,B,...")] = ()
    features: Annotated[Words, Option("Learn from exactly these columns.", "A,B,...")] = ()
    ignore: Annotated[Words, Option("Do not learn from these columns.", "A,B,...")] = ()
    unlabelled: Annotated[Sequence[Word], Repeatable, Option("A label that means none.", "WORD")] = ()
    group: Annotated[Word | None, Option("Keep each of its values within one fold.", "COLUMN")] = None
    label_map: Annotated[InputFile | None, Option("Two columns: a label, and its class.")] = None
    interactions: Annotated[Sequence[InputFile], Repeatable, Option("An edge list.")] = ()
    sequences: Annotated[InputFile | None, Option("Proteins, joined by id or gene name.", "FASTA")] = None
    key: Annotated[InputFile | None, Option("The answers: a table of ids and locations.")] = None


@dataclass(frozen=True)
class LocalizationSettings:
    """An option left empty follows the recipe."""

    recipe: Annotated[Recipe, Option("The choice of learners and generalizers to start from.")] = "auto"
    classes: Annotated[Words, Option("Learn only these locations.", "A,B,...")] = ()
    multi_label: Annotated[bool, Option("A protein may have several locations.")] = False
    learners: Annotated[
        Sequence[LearnerName],
        CommaSeparated,
        Option(f"Level 0: {', '.join(get_args(LearnerName))}.", "A,B,..."),
    ] = ()
    generalizers: Annotated[
        Sequence[Annotated[Sequence[GeneralizerName], Field(min_length=1), CommaSeparated]],
        Field(max_length=5),
        BeforeValidator(as_list),
        Option(f"Those of level 1, then of level 2: {', '.join(get_args(GeneralizerName))}.", "A,B,..."),
    ] = ()
    split: Annotated[Split | None, Option("How level 1 gets held-out predictions.")] = None
    sampling: Annotated[Sampling | None, Option("How rows are drawn for level 0.")] = None
    level1_input: Annotated[Level1Input | None, Option("What a level passes to the next.")] = None
    folds: Annotated[int, Field(ge=2, le=20), Option("For cross-validation.")] = 5
    parameters_only: Annotated[bool, Option("Store no training row, sequence or label.")] = False
    esm: Annotated[EsmSize | None, Option("Add ESM-2 embeddings; needs the esm extra.")] = None
    seed: Seed = 0

    def plan(self, views: Sequence[str], records: int) -> Plan:
        """Each view gets learners of its own, and further learners read all views together."""
        chosen = tuple(dict.fromkeys(self.learners)) or _PAPER_LEARNERS * (self.recipe == "carroll-cha")
        members = [PlannedMember(each, (v,)) for v in views for each in chosen or _LEARNERS_BY_VIEW[v]]
        if len(views) > 1:
            members += [PlannedMember(learner, tuple(views)) for learner in chosen or _LEARNERS_OF_ALL_VIEWS]
        if not chosen and list(views) == [SEQUENCE] and records >= _RECORDS_FOR_BOOSTING:
            members.append(PlannedMember("boosting", (SEQUENCE,)))
        if self.parameters_only:
            if keeping := [learner for learner in self.learners if learner in ROW_KEEPING_LEARNERS]:
                raise UsageError(f"{keeping[0]} stores training rows, which --parameters-only forbids.")
            members = [m for m in members if m.learner not in ROW_KEEPING_LEARNERS]
        recipe = _PLANS[self.recipe]
        return replace(
            recipe,
            members=tuple(members),
            levels=tuple(tuple(dict.fromkeys(level)) for level in self.generalizers) or recipe.levels,
            split=self.split or recipe.split,
            sampling=self.sampling or recipe.sampling,
            level1_input=self.level1_input or recipe.level1_input,
            folds=self.folds,
            multi_label=self.multi_label,
            seed=self.seed,
        )
