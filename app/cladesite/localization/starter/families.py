"""Learning the conserved blocks of protein families, and where in the cell each block's proteins are."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans

from cladesite.compiled import kernel
from cladesite.localization.features.families import WHOLE, Families
from cladesite.localization.features.sequence.blocks import WIDTH, Blocks, Matches
from cladesite.localization.features.sequence.residues import BACKGROUND, UNKNOWN, Residues
from cladesite.localization.features.sequence.search import STRICT_SEED, substitution_scores
from cladesite.localization.starter.corpus import CLASSES, Corpus

MEMBER_SCORE, COVERING_SCORE = 56, 110
"""In half bits: what makes a protein a block's member, and what makes a further block there needless."""
FEWEST_MEMBERS, FEWEST_DISTANT = 3, 1
DISTANT = 0.8
"""A distant member has less than this share of the score that the block's first protein has."""
MOST_PER_PROTEIN = 6
PSEUDOCOUNTS = 2.0
KINDS = 250
_FURTHEST_START = 1000
_ROUNDS = 2


@dataclass
class Stretches:
    """Every protein cut into stretches as wide as a block, and the matches of each in all the proteins."""

    proteins: Residues
    owners: np.ndarray
    starts: np.ndarray
    own_scores: np.ndarray
    matches: Matches
    """In the order of the stretches."""

    @classmethod
    def of(cls, proteins: Residues) -> "Stretches":
        offsets = np.arange(0, _FURTHEST_START, WIDTH)
        owners, which = np.nonzero(offsets + WIDTH <= proteins.lengths[:, None])
        starts, blosum = proteins.starts[owners] + offsets[which], substitution_scores()
        columns = proteins.codes[starts[:, None] + np.arange(WIDTH)]
        matches = Blocks(columns, blosum, STRICT_SEED).search(proteins, MEMBER_SCORE)
        ordered = matches.take(np.argsort(matches.blocks, kind="stable"))
        return cls(proteins, owners, starts, blosum.diagonal()[columns].sum(1), ordered)


def learn_families(stretches: Stretches, corpus: Corpus, known: np.ndarray) -> Families:
    """From the `known` proteins alone."""
    blocks, members = _learn_blocks(stretches, known)
    weights = csr_array(
        (_member_weights(stretches.proteins.codes, members), (members.blocks, members.proteins)),
        shape=(len(blocks.columns), len(corpus)),
    )
    shares = weights @ np.column_stack([corpus.locations, corpus.membrane]) / weights.sum(1)[:, None]
    return Families(
        CLASSES,
        blocks,
        (WHOLE * shares).round().astype(np.uint8),
        np.bincount(members.blocks).astype(np.int32),
    )


def _learn_blocks(stretches: Stretches, known: np.ndarray) -> tuple[Blocks, Matches]:
    """The blocks, and their members."""
    proteins, members = stretches.proteins, _first_members(stretches, known)
    for _ in range(_ROUNDS):
        members = _renumbered(members)
        blocks = _quantized(_frequencies(proteins.codes, members))
        members = blocks.search(proteins, MEMBER_SCORE)
        members = members.take(known[members.proteins])
        members = members.take(np.bincount(members.blocks)[members.blocks] >= FEWEST_MEMBERS)
    return Blocks(blocks.columns[np.unique(members.blocks)], blocks.scores), _renumbered(members)


def _renumbered(members: Matches) -> Matches:
    return members._replace(blocks=np.unique(members.blocks, return_inverse=True)[1])


def _first_members(stretches: Stretches, known: np.ndarray) -> Matches:
    """Takes the stretches with most distant matches first, and passes over those that these cover."""
    matches, count = stretches.matches, len(stretches.owners)
    matches = matches.take(known[matches.proteins] & known[stretches.owners][matches.blocks])
    sizes = np.bincount(matches.blocks, minlength=count)
    distant = np.bincount(
        matches.blocks, matches.scores < DISTANT * stretches.own_scores[matches.blocks], count
    )
    order = np.argsort(-distant, kind="stable")
    close = matches.take(matches.scores >= COVERING_SCORE)
    bounds = np.searchsorted(close.blocks, np.arange(count + 1))
    covered = np.zeros(len(stretches.proteins.codes) // WIDTH + 1, bool)
    loads, chosen = np.zeros(len(known), int), []
    for stretch in order[(sizes[order] >= FEWEST_MEMBERS) & (distant[order] >= FEWEST_DISTANT)].tolist():
        if (
            loads[stretches.owners[stretch]] < MOST_PER_PROTEIN
            and not covered[stretches.starts[stretch] // WIDTH]
        ):
            own = slice(bounds[stretch], bounds[stretch + 1])
            covered[close.starts[own] // WIDTH] = True
            loads[close.proteins[own]] += 1
            chosen.append(stretch)
    return matches.take(np.isin(matches.blocks, chosen))


def _frequencies(codes: np.ndarray, members: Matches) -> np.ndarray:
    """(columns of all blocks, amino acids). The more alike the members, the more BLOSUM62 fills in."""
    counts = _weighted_counts(codes, members.blocks, members.starts, _member_weights(codes, members))[
        ..., :UNKNOWN
    ]
    variety = np.maximum((counts > 0).sum(2).mean(1) - 1, 0).astype(np.float32)[:, None, None]
    seen = counts + 1e-3 * BACKGROUND
    seen /= seen.sum(2, keepdims=True)
    swaps = 2 ** (substitution_scores()[:UNKNOWN, :UNKNOWN] / np.float32(2)) * BACKGROUND
    expected = seen.reshape(-1, UNKNOWN) @ (swaps / swaps.sum(1, keepdims=True))
    mixed = (variety * seen + PSEUDOCOUNTS * expected.reshape(seen.shape)) / (variety + PSEUDOCOUNTS)
    return mixed.reshape(-1, UNKNOWN)


def _member_weights(codes: np.ndarray, members: Matches) -> np.ndarray:
    """The Henikoffs' weights, so that many near copies count as one. A block's sum to its mean variety."""
    counts = _weighted_counts(codes, members.blocks, members.starts, np.ones(len(members.blocks), np.float32))
    return _rarities(codes, members.blocks, members.starts, counts)


def _quantized(frequencies: np.ndarray) -> Blocks:
    """Each column becomes the nearest of a few typical ones, so that it takes one byte."""
    roots = np.sqrt(frequencies)
    sample = roots[np.random.default_rng(0).integers(len(roots), size=min(len(roots), 30_000))]
    kinds = KMeans(min(KINDS, len(roots) // 10), max_iter=15, random_state=0).fit(sample)
    typical = np.square(kinds.cluster_centers_)
    scores = 2 * np.log2(typical / typical.sum(1, keepdims=True) / BACKGROUND)
    padded = np.pad(scores.round(), ((0, 0), (0, 1)), constant_values=-4).astype(np.int8)
    return Blocks(kinds.predict(roots).astype(np.uint8).reshape(-1, WIDTH), padded)


@kernel
def _weighted_counts(
    codes: np.ndarray, blocks: np.ndarray, starts: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    counts = np.zeros((blocks.max() + 1, WIDTH, UNKNOWN + 1), np.float32)
    for member, block in enumerate(blocks):
        for column in range(WIDTH):
            counts[block, column, codes[starts[member] + column]] += weights[member]
    return counts


@kernel
def _rarities(codes: np.ndarray, blocks: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    rarities = np.zeros(len(blocks), np.float32)
    for member, block in enumerate(blocks):
        for column in range(WIDTH):
            rarities[member] += 1 / (WIDTH * counts[block, column, codes[starts[member] + column]])
    return rarities
