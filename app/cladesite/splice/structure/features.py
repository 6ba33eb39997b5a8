"""What level 1 reads: the level-0 outputs for a site, and what lies around it."""

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.batch import Candidates
from cladesite.splice.dna import DONOR
from cladesite.splice.structure.content import UNIT
from cladesite.splice.structure.gene_pass import Parse
from cladesite.splice.structure.grammar import LEADER

_CONTENT_REACH = np.array([30, 100, 300])
_BANDS = np.array([12, 60, 200, 700, 2500])
_RELATIONS = 3
"""A neighbour is of the same kind, of the other kind, or on the other strand."""
_EDGE_REACH = 3000


def site_features(
    parse: Parse, sites: Candidates, site_log_odds: np.ndarray, evidence: np.ndarray, posteriors: np.ndarray
) -> np.ndarray:
    """A row for each site, with values of about unit size. Directions run from intron to exon."""
    stretch = parse.batch.bounds[parse.batch.stretch_at(sites.boundary)]
    total = posteriors.sum(axis=1)
    shares = [total, 1 - total.clip(0, 1), posteriors[:, :LEADER].sum(axis=1), *posteriors[:, LEADER:].T]
    own = [
        sites.kind == DONOR,
        site_log_odds / 4,
        evidence / 4 - 1,
        total,
        *np.log(np.add(shares, 1e-5)) / 5 + 1,
    ]
    around = _surroundings(sites, stretch, total, evidence, parse.content)
    return np.column_stack([*own, around]).astype(np.float32)


@kernel
def _surroundings(
    sites: Candidates, stretch: np.ndarray, posterior: np.ndarray, evidence: np.ndarray, content: np.ndarray
) -> np.ndarray:
    boundary, strand, kind = sites
    per_side = 1 + 2 * len(_CONTENT_REACH) + (_RELATIONS + 2) * len(_BANDS)
    features = np.zeros((len(boundary), 2, per_side))
    for site in range(len(boundary)):
        x, own, other = boundary[site], 3 * strand[site], 3 - 3 * strand[site]
        for direction in (-1, 1):
            row = features[site, int((direction < 0) == (strand[site] == kind[site]))]
            room = x - stretch[site, 0] if direction < 0 else stretch[site, 1] - x
            row[0] = np.log(_EDGE_REACH / (min(room, _EDGE_REACH - 10) + 10)) / 2
            for k, reach in enumerate(_CONTENT_REACH):
                far, scale = x + direction * min(reach, room), UNIT * np.sqrt(reach)
                for column, first_track in enumerate((own, other)):
                    best = -np.inf
                    for track in range(first_track, first_track + 3):
                        best = max(best, direction * (content[far, track] - content[x, track]) / scale)
                    row[1 + 2 * k + column] = best / (1 + abs(best))
            near, band = site + direction, 0
            while 0 <= near < len(boundary) and abs(boundary[near] - x) <= min(room, _BANDS[-1]):
                if boundary[near] != x:
                    while abs(boundary[near] - x) > _BANDS[band]:
                        band += 1
                    relation = 2 if strand[near] != strand[site] else int(kind[near] != kind[site])
                    column = 1 + 2 * len(_CONTENT_REACH) + (_RELATIONS + 2) * band
                    row[column + relation] = max(row[column + relation], posterior[near])
                    if relation < 2:
                        column += _RELATIONS + relation
                        row[column] = max(row[column], evidence[near] / 8 * np.sqrt(posterior[near]))
                near += direction
    return features.reshape(len(boundary), 2 * per_side)
