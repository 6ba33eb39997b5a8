"""How well each member of a stack did on held-out rows."""

from typing import Any

import numpy as np

from cladesite.evaluation.classes import summarise
from cladesite.modelfile import Member
from cladesite.stacking.fitting import HeldOut
from cladesite.stacking.generalizers import member_weights
from cladesite.stacking.stack import STACK, Stack, upper_members


def describe_members(
    stack: Stack, held_out: HeldOut, targets: np.ndarray
) -> tuple[list[Member], dict[str, Any]]:
    """Each member, measured on the rows that it answered for, and the metrics of the whole stack."""
    truth = targets[held_out.rows]

    def metrics(name: str) -> dict[str, Any]:
        rows = held_out.answered.get(name, slice(None))
        return summarise(truth[rows], held_out.outputs[name][rows], stack.plan.multi_label)

    fullest = stack.combiners[0]
    generalizers = [entry for entry in upper_members(stack.plan, fullest.views) if entry[0] != STACK]
    parents: dict[str, str] = {}
    weights: dict[str, float] = {}
    for name, _, inputs in reversed(generalizers):
        parents |= dict.fromkeys(inputs, name)
        if (own := member_weights(fullest.predictors[name])) is not None:
            weights |= zip(inputs, own.astype(float).round(4).tolist(), strict=True)
    members = []
    for each in stack.plan.members:
        width = len(stack.members[each.name].columns)
        details = {"learner": each.learner, "views": each.views, "features": width}
        members.append(Member(each.name, "level0", details=details))
    for name, learner, _ in generalizers:
        solver = {"solver": "osqp"} if learner == "convex" else {}
        members.append(Member(name, "level1", details={"learner": learner} | solver))
    for member in members:
        member.parent, member.metrics = parents.get(member.name), metrics(member.name)
        member.details["weight"] = weights.get(member.name)
    return members, metrics(STACK)
