"""Describing a trained model's parts, each with its held-out figures."""

from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from cladesite.errors import listing
from cladesite.modelfile import Member
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.splice.dna import KINDS
from cladesite.splice.grading.tally import Tally
from cladesite.splice.stack.level0 import Level0

SITE_MODELS, GENE_STRUCTURE, GENERALIZER = "site_models", "gene_structure", "generalizer"
_AVERAGED = ("auprc", "auroc", "precision", "recall", "f1", "expected_over_true")


class NodeReport(NamedTuple):
    tallies: dict[str, Tally]
    """Held-out scores at each stage of the stack, the final one last."""
    complete: bool
    """Whether what the annotation lacks may be counted as false."""
    details: dict[str, Any]


def describe_members(
    tree: Phylogeny,
    level0: Level0,
    reports: Mapping[str, NodeReport],
    organisms: list[str],
    kept: list[Member],
    seen: Collection[str],
) -> list[Member]:
    """The reported nodes, in tree order among those `kept` from a base model, after the stack's own parts.

    The parts' figures are means over the organisms of this training. Those that the base had `seen` get none.
    """
    nodes = {member.name: member for member in kept if member.role in ("node", "organism")}
    for node, report in reports.items():
        svms = {KINDS[kind]: svms.details(node) for kind, svms in level0.svms.items()}
        role: Literal["organism", "node"] = "organism" if node in organisms else "node"
        metrics = {} if node in seen else _metrics(report, list(level0.svms))
        nodes[node] = Member(node, role, tree.parent[node], metrics, report.details | svms)
    ordered = [nodes[node] for node in tree.parent if node in nodes]
    graded = [
        member.metrics["stages"]
        for member in ordered
        if member.name in organisms and "auprc" in member.metrics
    ]
    stages = next(iter(reports.values())).tallies
    parts = [
        Member(
            stage,
            "level1" if stage == GENERALIZER else "level0",
            None,
            _mean([own[stage] for own in graded if stage in own]),
        )
        for stage in stages
    ]
    return parts + ordered


def seen_note(seen: Collection[str]) -> list[str]:
    reason = "as the base model was fitted to the same organism, and perhaps to the same sequence"
    return [f"There are no held-out figures for {listing(seen)}, {reason}."] if seen else []


def overall_metrics(members: list[Member]) -> dict[str, Any]:
    """Those of the stack's last stage: means over the completely annotated organisms."""
    return [member.metrics for member in members if member.role in ("level0", "level1")][-1]


def _metrics(report: NodeReport, kinds: list[int]) -> dict[str, Any]:
    kinds = [kind for kind in kinds if all(tally.real[kind] for tally in report.tallies.values())]
    if not kinds:
        return {}
    *_, final = report.tallies.values()
    if not report.complete:
        return _mean([{"recall": final.figures(kind)["recall"]} for kind in kinds])
    stages = {
        stage: _mean([tally.figures(kind) for kind in kinds]) for stage, tally in report.tallies.items()
    }
    by_kind = {KINDS[kind]: final.figures(kind) | final.curves(kind) for kind in kinds}
    return _mean(list(by_kind.values())) | by_kind | {"stages": stages}


def _mean(rows: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        name: round(float(np.mean([row[name] for row in rows])), 4)
        for name in _AVERAGED
        if rows and name in rows[0]
    }
