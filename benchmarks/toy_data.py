"""The multitask paper's toy data: a position-specific scoring matrix (PSSM), mutated down a tree.

The paper omits its details. Here real sites are drawn from their task's matrix, and decoys from uniform DNA.
"""

import numpy as np

from cladesite.formats.newick import parse_newick
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.kernel import SiteKernel

TREE = parse_newick("(((T1,T2)L1,(T3,T4)L2)L,((T5,T6)R1,(T7,T8)R2)R)root;")
LENGTH = 50
SIGNAL, MUTATION = 0.2, 0.15
"""Set so that Plain and Union score about what the paper reports for them."""
KERNEL = SiteKernel(degree=1, start=0, position_weights=(1.0,) * LENGTH)


def mutated_matrices(random: np.random.Generator) -> dict[str, np.ndarray]:
    """Each tip's base frequencies. Along every branch, a column is drawn anew with the chance `MUTATION`."""
    logits = {}
    for node, parent in TREE.parent.items():
        fresh = random.normal(scale=SIGNAL, size=(LENGTH, 4))
        kept = random.random((LENGTH, 1)) >= MUTATION
        logits[node] = np.where(kept, logits[parent], fresh) if parent else fresh
    return {tip: np.exp(logits[tip]) / np.exp(logits[tip]).sum(axis=1, keepdims=True) for tip in TREE.tips}


def draw_examples(matrices: dict[str, np.ndarray], count: int, random: np.random.Generator) -> SiteExamples:
    """`count` examples for each task, half of them real."""
    labels = np.arange(count) % 2 == 0
    windows = []
    for matrix in matrices.values():
        frequencies = np.where(labels[:, None, None], matrix, 0.25)
        windows.append((random.random((count, LENGTH, 1)) > frequencies.cumsum(axis=2)[..., :3]).sum(axis=2))
    organism = np.repeat(np.arange(len(matrices)), count)
    codes = np.vstack(windows).astype(np.uint8)
    return SiteExamples(
        codes, np.tile(labels, len(matrices)), organism, list(matrices), np.arange(len(codes))
    )
