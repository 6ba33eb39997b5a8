"""Site SVMs fitted to a table of windows, and calibrated on rows that they never saw."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cladesite.evaluation.calibration import fit_platt
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.multitask.selection import FOLDS, task_folds
from cladesite.progress import Progress, in_portions
from cladesite.splice.dna import DONOR, KINDS, C, T
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.svm.defaults import table_kernel
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.fitting import fit_site_svms
from cladesite.splice.svm.models import SiteSvms
from cladesite.splice.training.windows.table import AlignedWindows, WindowTable

_FEWEST_GC_DECOYS = 0.01  # as a share of all decoys
_GC_DONOR_ODDS = 0.01
_TYPICAL_LINE = (3.0, 0.0)


class HeldOutRows(NamedTuple):
    rows: np.ndarray
    labels: np.ndarray
    log_odds: np.ndarray
    line: tuple[float, float]
    """The slope and intercept that turn margins into these log-odds."""


class WindowFit(NamedTuple):
    svms: SiteSvms
    """Fitted to all rows."""
    examples: SiteExamples
    held_out: dict[str, HeldOutRows]
    """For each node that was fitted, the rows of its organisms."""
    notes: list[str]


def cross_fit_windows(
    table: WindowTable,
    tree: Phylogeny,
    settings: SpliceSettings,
    bases: Mapping[int, SiteSvms],
    threads: int | None,
    progress: Progress,
) -> dict[int, WindowFit]:
    """For each kind of site in the table. The folds depend on the seed, not the method."""
    return {
        kind: _cross_fit(kind, aligned, tree, settings, bases.get(kind), threads, share)
        for (kind, aligned), share in in_portions(table.kinds.items(), progress)
    }


def _cross_fit(
    kind: int,
    aligned: AlignedWindows,
    tree: Phylogeny,
    settings: SpliceSettings,
    base: SiteSvms | None,
    threads: int | None,
    progress: Progress,
) -> WindowFit:
    kernel = base.kernel if base else table_kernel(kind, settings.svm).within(*aligned.flanks)
    examples = aligned.for_kernel(kernel)
    examples = replace(examples, organisms=[tree.find(name) for name in examples.organisms])
    # With no GC decoys to learn from, a scan would take a GC for as good as a GT, or better.
    second_base = examples.windows[:, kernel.left + 1 : kernel.left + 2]
    gc_as_gt = kind == DONOR and np.mean(second_base[~examples.labels] == C) < _FEWEST_GC_DECOYS
    if gc_as_gt:
        second_base[second_base == C] = T
    folds = task_folds(examples.labels, examples.organism, examples.groups, settings.seed)
    fitted = []
    # In turn, as each holds a copy of the windows. The last sees them all.
    for fold, share in in_portions(range(FOLDS + 1), progress):
        seen = examples.take(folds != fold)
        fitted.append(fit_site_svms(kernel, seen, tree, settings.svm, settings.seed, base, threads, share))
    *by_fold, svms = fitted

    present = [examples.organisms[number] for number in np.unique(examples.organism)]
    held_out = {
        node: _held_out(node, members, examples, folds, by_fold)
        for node, members in tree.below(present).items()
        if node in present or (node in svms.nodes and not (base and node in base.nodes))
    }
    notes = [
        *svms.notes,
        f"Probabilities hold where {examples.labels.mean():.1%} of candidate {KINDS[kind]}s are real, as in "
        "the table. In a genome, under 1% usually are.",
    ]
    if gc_as_gt and kernel.degree and not base:
        slope = max(float(np.median([own.line[0] for own in held_out.values()])), 1)
        svms = svms.with_base_weight(1, C, np.log(_GC_DONOR_ODDS) / slope)
        notes.append(
            f"The table has next to no GC decoys, so a GC donor gets {_GC_DONOR_ODDS} of a GT's odds."
        )
    return WindowFit(svms, examples, held_out, notes)


def _held_out(
    node: str, members: list[str], examples: SiteExamples, folds: np.ndarray, by_fold: list[SiteSvms]
) -> HeldOutRows:
    rows = np.flatnonzero(np.isin(examples.organisms, members)[examples.organism] & (folds >= 0))
    labels, margins = examples.labels[rows], np.empty(len(rows))
    for fold, svms in enumerate(by_fold):
        own = folds[rows] == fold
        margins[own] = svms.scorer(node).score_windows(examples.windows[rows[own]])
    slope, intercept = line = fit_platt(margins, labels, prior=_TYPICAL_LINE)
    return HeldOutRows(rows, labels, slope * margins + intercept, line)
