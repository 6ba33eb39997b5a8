"""The compiled gene-structure pass against slow, obvious twins."""

import numpy as np
import pytest

from cladesite.splice import dna
from cladesite.splice.features.batch import find_candidates, pack
from cladesite.splice.loading.reading_frames import stop_codons
from cladesite.splice.structure import content, grammar
from cladesite.splice.structure.codons import codon_mask, longest_orf
from cladesite.splice.structure.gene_pass import GenePass
from cladesite.splice.structure.grammar import EVENT_LANES, FIRST_BARRIER_CODE, LANES
from cladesite.splice.structure.parameters import GeneParameters
from cladesite.splice.structure.settings import PASS_SETTINGS

STOPS = codon_mask(stop_codons(1))


def random_model(seed):
    rng = np.random.default_rng(seed)
    arrays = GeneParameters.naive(STOPS).to_arrays()
    arrays["logit"] = rng.integers(-40, 40, arrays["logit"].shape)
    arrays["contexts"] = rng.normal(0, 0.3, arrays["contexts"].shape)
    return GeneParameters.from_arrays(arrays)


def random_parse(seed, length, share=0.15):
    rng = np.random.default_rng(seed)
    codes = rng.choice(5, length, p=[0.25, 0.24, 0.25, 0.25, 0.01]).astype(np.uint8)
    batch = pack([codes], 12)
    candidates = find_candidates(batch)
    evidence = np.where(
        rng.random(len(candidates.kind)) < share, rng.uniform(2, 9, len(candidates.kind)), -99
    )
    return GenePass(random_model(seed), 0.5, PASS_SETTINGS).parse(batch, candidates, evidence), candidates


def segment_weights(parse):
    """The log weight of every segment between two events or edges, straight from the tables."""
    (start, stop), weights = parse.batch.bounds[0], parse.weights
    boundaries, codes = [start, *parse.events.boundary, stop], [None, *parse.events.code, None]

    def meets(event, side):
        if codes[event] is None:
            return dict.fromkeys(range(len(LANES)), 1.0)
        pairs = zip(EVENT_LANES[codes[event], side], weights.joint[codes[event], side], strict=True)
        return {lane: factor for lane, factor in pairs if lane >= 0}

    found = []
    for left, left_code in enumerate(codes[:-1]):
        lanes = meets(left, 1) if left_code is None or left_code < FIRST_BARRIER_CODE else {}
        for right in range(left + 1, len(codes)):
            if codes[right] is not None and codes[right] >= FIRST_BARRIER_CODE:
                lanes = {lane: f for lane, f in lanes.items() if lane not in EVENT_LANES[codes[right]]}
                continue
            a, b = boundaries[left], boundaries[right]
            for lane, factor in meets(right, 0).items():
                cut_ends = (left_code is None) + (codes[right] is None)
                chance = float(weights.length[cut_ends, LANES[lane][0], min(b - a, weights.reach[lane])])
                if lane in lanes and chance > 0:
                    inside = parse.content[b, weights.track[lane]] - parse.content[a, weights.track[lane]]
                    total = weights.track_scale[lane] * inside + weights.decay[lane] * (b - a)
                    found.append((left, right, lane, total + np.log(chance * factor * lanes[lane])))
    return found


@pytest.mark.parametrize(("seed", "length", "share"), [(0, 40, 0.5), (1, 500, 0.15), (2, 1800, 0.03)])
def test_sweep_matches_the_quadratic_recursion(seed, length, share):
    parse, _ = random_parse(seed, length, share)
    segments = segment_weights(parse)
    signal = np.concatenate([[0], parse.events.weight, [0]])
    from_left, from_right = np.full((2, len(signal)), -np.inf)
    from_left[0] = from_right[-1] = 0
    for left, right, _, weight in segments:
        from_left[right] = np.logaddexp(from_left[right], from_left[left] + signal[left] + weight)
    for left, right, _, weight in reversed(segments):
        from_right[left] = np.logaddexp(from_right[left], from_right[right] + signal[right] + weight)

    used = np.isfinite(from_left + signal)[1:-1]
    np.testing.assert_allclose(parse.from_left[used], from_left[1:-1][used], atol=1e-8)
    np.testing.assert_allclose(parse.from_right[used], from_right[1:-1][used], atol=1e-8)
    posterior = np.exp(from_left + signal + from_right - from_left[-1])[1:-1]
    by_site, at_site = np.zeros((len(parse.entered), 5)), parse.site_of >= 0
    by_site[parse.site_of[at_site], (parse.events.code[at_site] // 6 - grammar.DONORS) % 5] = posterior[
        at_site
    ]
    np.testing.assert_allclose(parse.site_posteriors(), by_site, atol=1e-9)
    assert parse.totals[0] == pytest.approx(from_left[-1])

    places = [parse.batch.bounds[0, 0], *parse.events.boundary, parse.batch.bounds[0, 1]]
    expected = sorted(
        (lane, places[left], places[right], probability)
        for left, right, lane, weight in segments
        if (right < len(places) - 1 or grammar.IS_CODING[lane])
        and (
            probability := np.exp(
                from_left[left] + signal[left] + weight + signal[right] + from_right[right] - from_left[-1]
            )
        )
        >= 0.01
    )
    likely, _ = parse.segments(0.01)
    listed = sorted(zip(likely.lane, likely.start, likely.stop, likely.weight, strict=True))
    assert expected
    np.testing.assert_allclose(listed, expected, atol=1e-8)


def test_no_likely_exon_holds_a_stop_in_its_frame():
    parse, _ = random_parse(3, 20_000)
    segments, _ = parse.segments(1e-4)
    exons = segments.take(grammar.IS_CODING[segments.lane])
    assert set(grammar.LANE_STRAND[exons.lane]) == {dna.PLUS, dna.MINUS}
    for lane, start, stop in zip(exons.lane, exons.start, exons.stop, strict=True):
        _, strand, frame = LANES[lane]
        for first in range(start + (frame - start) % 3, stop - 2, 3):
            codon = parse.batch.codes[first : first + 3]
            assert dna.decode(dna.reverse_complement(codon) if strand else codon) not in stop_codons(1)


def test_an_overwhelming_reading_frame_does_not_overflow():
    arrays = GeneParameters.naive(STOPS).to_arrays()
    for position, base in enumerate(dna.encode(b"GCA")):
        arrays["logit"][position, base::4] = 300
    batch = pack([dna.encode(b"TTAATTAATTAA" * 9 + b"ATG" + b"GCA" * 9000 + b"TTAATTAATTAA" * 9)], 12)
    candidates = find_candidates(batch)
    parse = GenePass(GeneParameters.from_arrays(arrays), 0.5, PASS_SETTINGS).parse(
        batch, candidates, np.ones(len(candidates.kind))
    )
    assert parse.totals[0] > 5000
    assert 0 <= parse.site_posteriors().min() <= parse.site_posteriors().max() <= 1


def test_content_sums_match_a_walk_along_each_strand():
    codes = np.random.default_rng(4).choice(5, 200, p=[0.3, 0.2, 0.2, 0.28, 0.02]).astype(np.uint8)
    batch = pack([codes], 12)
    table = random_model(4).chains.odds_table(STOPS)
    words = content.read_words(batch, 0.5, PASS_SETTINGS["gc_window"])
    steps = np.diff(content.content_sums(words, table), axis=0)
    for i in range(12, 212):
        ahead = dna.reverse_complement(batch.codes[i : i + content.ORDER + 1])
        for strand, bases in enumerate((batch.codes[i - content.ORDER : i + 1], ahead)):
            word = content.WORDS if dna.N in bases else int("".join(map(str, bases)), 4)
            positions = [(frame - 1 - i) % 3 if strand else (i - frame) % 3 for frame in range(3)]
            expected = table[words.gc_class[i], word, positions]
            assert steps[i, 3 * strand : 3 * strand + 3].tolist() == expected.tolist()


def test_candidates_are_every_motif_on_both_strands():
    batch = pack([np.random.default_rng(5).integers(0, 5, 400).astype(np.uint8)], 12)
    text, found = dna.decode(batch.codes), find_candidates(batch)
    motifs = {
        "GT": [(1, 0, 0)],
        "GC": [(1, 0, 0), (2, 1, 0)],
        "AG": [(2, 0, 1)],
        "AC": [(2, 1, 0)],
        "CT": [(1, 1, 1)],
    }
    expected = [(i + at, s, k) for i in range(len(text)) for at, s, k in motifs.get(text[i : i + 2], [])]
    assert sorted(zip(found.positions(), found.strand, found.kind, strict=True)) == sorted(expected)
    assert (np.diff(found.positions()) >= 0).all()


@pytest.mark.parametrize(
    ("text", "span"), [(b"CATGTAACATGAAACCCTGAC", (8, 20)), (b"ATGAAA", (0, 0)), (b"A", (0, 0))]
)
def test_longest_orf(text, span):
    assert longest_orf(dna.encode(text), STOPS) == span
