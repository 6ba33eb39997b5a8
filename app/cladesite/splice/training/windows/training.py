"""From a table of labelled windows to a model of site SVMs alone."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from cladesite.errors import DataError, UsageError
from cladesite.modelfile import Member
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.progress import Progress, silent
from cladesite.splice.dna import KINDS
from cladesite.splice.features.composition import count_composition
from cladesite.splice.grading.tally import Tally
from cladesite.splice.model import SpliceModel
from cladesite.splice.scanning.node_choice import choose_node
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.stack.level0 import Level0
from cladesite.splice.stack.nodes import NodeModel
from cladesite.splice.stack.site_models import SiteModels
from cladesite.splice.training.checks import matched_to_base
from cladesite.splice.training.placement import place_organisms
from cladesite.splice.training.report import (
    SITE_MODELS,
    NodeReport,
    describe_members,
    overall_metrics,
    seen_note,
)
from cladesite.splice.training.windows.cross_fit import WindowFit, cross_fit_windows
from cladesite.splice.training.windows.table import UNNAMED, WindowTable, read_windows

_SAMPLE_WINDOWS = 1_000


def train_from_windows(
    path: Path,
    tree: Phylogeny | None = None,
    settings: SpliceSettings | None = None,
    organism: str | None = None,
    kind: str | None = None,
    site_offset: int | None = None,
    base: SpliceModel | None = None,
    parent: str | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> SpliceModel:
    """The model knows the kinds of site that the table has, and those of `base`."""
    settings, notes = matched_to_base(replace(settings or SpliceSettings(), context=False), base)
    progress(0, "Reading the windows")
    table = read_windows(path, organism, kind, site_offset)
    tree, placed = place_table(table, tree, base, parent)
    kept = base.level0 if base else Level0([], {})
    fits = cross_fit_windows(table, tree, settings, kept.svms, threads, progress)
    level0 = _level0(tree, fits, kept)

    reports = {node: _report(node, fits) for fit in fits.values() for node in fit.held_out}
    organisms = [tree.find(name) for name in table.organisms]
    relearnt = [svms for kind, svms in kept.svms.items() if kind in fits]
    seen = [name for name in organisms if any(name in svms.nodes for svms in relearnt)]
    members = describe_members(tree, level0, reports, organisms, _site_members(base) if base else [], seen)
    notes += [*table.notes, *placed, *seen_note(seen), *(note for fit in fits.values() for note in fit.notes)]
    if base and base.generalizer:
        notes.append("Windows show no gene structure, so the new model has site models alone.")
    if len(level0.svms) < len(KINDS):
        notes.append(f"The model knows only {KINDS[next(iter(level0.svms))]}s.")
    return SpliceModel(tree, level0, None, asdict(settings), members, overall_metrics(members), notes)


def place_table(
    table: WindowTable, tree: Phylogeny | None, base: SpliceModel | None = None, parent: str | None = None
) -> tuple[Phylogeny, list[str]]:
    known = base.tree if base else tree
    if table.organisms == [UNNAMED] and known and UNNAMED not in known:
        raise UsageError("To place the windows in a tree, name their organism or add an organism column.")

    def best_fit(model: SpliceModel, organism: str) -> str:
        parts = (aligned.examples for aligned in table.kinds.values())
        own = (part.windows[part.organism == table.organisms.index(organism)] for part in parts)
        sample = [window for windows in own for window in windows[:_SAMPLE_WINDOWS]]
        return choose_node(model, sample, as_parent=True)

    return place_organisms(table.organisms, tree, base, parent, best_fit)


def _level0(tree: Phylogeny, fits: dict[int, WindowFit], kept: Level0) -> Level0:
    """A node that has windows of only one kind takes the other from its nearest ancestor."""
    trained = dict(sorted((kept.svms | {kind: fit.svms for kind, fit in fits.items()}).items()))
    svms, nodes = dict(trained), {}
    for node in (node for node in tree.parent if any(node in own.svms for own in trained.values())):
        lines, rates = np.zeros((len(KINDS), 2)), np.full(len(KINDS), 0.5)
        for kind, own in trained.items():
            source = next((above for above in reversed(tree.lineage(node)) if above in own.svms), None)
            if source is None:
                raise DataError(f"{node} has no {KINDS[kind]} windows, and no clade can stand in for it.")
            svms[kind] = svms[kind].with_copy(node, source)
            if kind in fits and (held := fits[kind].held_out.get(source)):
                lines[kind], rates[kind] = held.line, (held.labels.sum() + 0.5) / (len(held.labels) + 1)
            else:
                lines[kind], rates[kind] = (
                    kept.nodes[source].site_line[kind],
                    kept.nodes[source].base_rate[kind],
                )
        composition = kept.nodes[node].composition if node in kept.nodes else _composition(node, fits)
        nodes[node] = NodeModel(node, composition, lines, rates)
    return Level0([SiteModels(svms)], nodes)


def _composition(node: str, fits: dict[int, WindowFit]) -> np.ndarray:
    windows = [fit.examples.windows[fit.held_out[node].rows] for fit in fits.values() if node in fit.held_out]
    return count_composition(np.concatenate(windows, axis=None)).astype(np.float32)


def _report(node: str, fits: dict[int, WindowFit]) -> NodeReport:
    tallies = (
        Tally.of(np.full(len(held.rows), kind), held.labels, held.log_odds)
        for kind, fit in fits.items()
        if (held := fit.held_out.get(node))
    )
    return NodeReport({SITE_MODELS: Tally.total(tallies)}, True, {})


def _site_members(base: SpliceModel) -> list[Member]:
    """The base's members, with the figures of their site models alone."""
    members = []
    for member in base.members:
        figures = member.metrics.get("stages", {}).get(SITE_MODELS)
        metrics = figures | {"stages": {SITE_MODELS: figures}} if figures else {}
        members.append(replace(member, metrics=metrics))
    return members
