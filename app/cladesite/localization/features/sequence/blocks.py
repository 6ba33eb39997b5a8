"""Finding conserved blocks in proteins. A block is a short profile without gaps."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.localization.features.sequence.residues import BACKGROUND, UNKNOWN, Residues
from cladesite.localization.features.sequence.search import GROUP_OF, are_alike, seeds, tabulate

WIDTH = 40
"""No more than the gap between proteins, which a block may overhang."""
LOOSE_SEED = 0x0000FF0F0FF0000
_CONTROL_ALLOWANCE = 25
_CANDIDATES = 4096
"""Are scored at a time."""
_Arrays = tuple[np.ndarray, ...]


class Matches(NamedTuple):
    """In the order of the proteins, and only the best of a block in each."""

    proteins: np.ndarray
    blocks: np.ndarray
    starts: np.ndarray
    """Among the codes of all the proteins."""
    scores: np.ndarray

    def take(self, chosen: np.ndarray) -> "Matches":
        return Matches(*(column[chosen] for column in self))


@dataclass(frozen=True)
class Blocks:
    columns: np.ndarray
    """(blocks, WIDTH) bytes: the kind of each column."""
    scores: np.ndarray
    """(kinds, codes) signed bytes: the log-odds of each residue in that kind of column, in half bits."""
    seed: int = LOOSE_SEED

    @cached_property
    def _index(self) -> tuple[int, tuple[np.ndarray, ...]]:
        """Seeds are taken from the likeliest group of residues in each column."""
        in_group = GROUP_OF[:UNKNOWN, None] == np.arange(GROUP_OF.max() + 1)
        odds = 2 ** (self.scores[:, :UNKNOWN] / 2)
        usual = ((BACKGROUND * odds * np.log(odds).clip(0)) @ in_group).argmax(1).astype(np.uint8)
        consensus = np.pad(usual[self.columns], ((0, 0), (0, 1))).ravel()
        bits = min(len(consensus).bit_length(), 20)
        return bits, tabulate(*seeds(consensus, bits, self.seed), bits)

    def search(self, proteins: Residues, least_score: int) -> Matches:
        bits, (firsts, listed, places) = self._index
        windows, buckets = seeds(GROUP_OF[proteins.codes], bits, self.seed)
        # A place with no seed has the bucket -1, and so an empty range of entries.
        query = windows, firsts[buckets], firsts[buckets + 1], proteins.codes, proteins.starts, proteins.stops
        return Matches(*_search(query, (listed, places, self.columns, self.scores), least_score).T)


@kernel
def _search(query: _Arrays, library: _Arrays, least_score: int) -> np.ndarray:
    (windows, firsts, lasts, codes, starts, stops), (listed, places, columns, scores) = query, library
    found, count = np.empty((len(columns), 4), np.int32), 0
    tried, rows = np.zeros(len(columns), np.int32), np.full(len(columns), -1, np.int32)
    blocks, offsets = np.empty((2, len(listed) + _CANDIDATES + 1), np.int32)
    for protein in range(len(starts)):
        if count + len(columns) > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        first_own, here = count, starts[protein]
        while here < stops[protein]:
            here, seeded = _seeded(windows, firsts, lasts, here, stops[protein], listed, blocks, offsets)
            untried = _untried(blocks[:seeded], offsets, places, tried)
            scored = _scores(blocks[:untried], offsets, columns, scores, codes, least_score)
            for each in np.flatnonzero(scored >= least_score):
                block = blocks[each]
                if rows[block] < first_own:
                    rows[block], count = count, count + 1
                elif scored[each] <= found[rows[block], 3]:
                    continue
                row = found[rows[block]]
                row[0], row[1], row[2], row[3] = protein, block, offsets[each], scored[each]
    return found[:count]


@kernel
def _seeded(
    windows: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    here: int,
    stop: int,
    listed: np.ndarray,
    entries: np.ndarray,
    ends: np.ndarray,
) -> tuple[int, int]:
    """Lists the index's entries that resemble each window. Returns how far it got, and their number."""
    count = np.uint64(0)
    while here < stop and count < _CANDIDATES:
        window = windows[here]
        for entry in range(np.uint64(firsts[here]), np.uint64(max(lasts[here], firsts[here]))):
            # Writing each and keeping few is quicker than a branch that cannot be predicted.
            entries[count], ends[count] = entry, here
            count += np.uint64(are_alike(listed[entry], window))
        here += 1
    return here, np.int64(count)  # type: ignore[return-value]


@kernel
def _untried(entries: np.ndarray, ends: np.ndarray, places: np.ndarray, tried: np.ndarray) -> int:
    """Turns the entries into blocks and their windows' ends into starts, each pair once."""
    count = 0
    for each in range(len(entries)):
        place = np.uint32(places[np.uint32(entries[each])])
        block, start = place // np.uint32(WIDTH + 1), ends[each] - place % np.uint32(WIDTH + 1)
        entries[count], ends[count] = block, start
        count += tried[block] != start
        tried[block] = start
    return count


@kernel
def _scores(
    blocks: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    scores: np.ndarray,
    codes: np.ndarray,
    least_score: int,
) -> np.ndarray:
    """The best stretch of each block, less what a shared composition alone would give."""
    scored = np.zeros(len(blocks), np.int32)
    for each in range(len(blocks)):
        block, start = np.uint32(blocks[each]), np.uint32(starts[each])
        best, running = 0, 0
        for column in range(WIDTH):
            running = max(running + scores[columns[block, column], codes[start + np.uint32(column)]], 0)
            best = max(best, running)
        if best >= least_score:
            # Out of register, a true match scores well below zero, but repeats and biased stretches do not.
            control = _CONTROL_ALLOWANCE
            for column in range(WIDTH):
                kind, place = columns[block, column], starts[each] + column
                control += scores[kind, codes[place + 3]] + scores[kind, codes[place - 2]]
            scored[each] = best - max(control, 0)
    return scored
