import operator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

from cladesite.example.genomes import reverse_complement
from cladesite.formats.annotation import Annotation, GeneModel, gaps, read_annotation
from cladesite.formats.fasta import read_fasta
from cladesite.splice import dna
from cladesite.splice.loading.annotation import place_annotation
from cladesite.splice.variants import EVENTS, real_sites, reference
from cladesite.splice.variants.comparing import AFTER, BEFORE, DP, DS
from cladesite.splice.variants.effects import AlleleScorer
from cladesite.splice.variants.genes import GeneIndex
from cladesite.splice.variants.reference import Reference

DISTANCE = 20


@pytest.fixture(scope="module")
def scanner(example_model):
    return example_model.scanner("Alpha_prima")


@pytest.fixture(scope="module")
def site_models(example_model):
    return example_model.scanner("Alpha_prima", context=False)


@pytest.fixture(scope="module")
def contig(example):
    return next(read_fasta(example / "genomes" / "Alpha_prima.fa")).letters.decode()


@pytest.fixture(scope="module")
def annotation(example):
    return read_annotation(example / "genomes" / "Alpha_prima.gff3")


def score(scanner, letters, changes, annotation=None, strands=None):
    """The contig lies between two others, which must not show through at its ends."""
    genome = Reference([("before", b"CAGGTAAGT" * 9), ("chr1", letters.encode()), ("after", b"TTTTCAG" * 9)])
    genes = None
    if annotation:
        placed = place_annotation(annotation, "genome", genome.contig_names, genome.contigs)
        genes = GeneIndex(placed, genome, DISTANCE)
    scorer = AlleleScorer(scanner, genome, DISTANCE, genes)
    return scorer.score([("chr1", *change) for change in changes], strands)


def on_both_strands(scanner, letters, changes):
    """By change, strand, measure and event."""
    return np.stack([score(scanner, letters, changes, strands=[s] * len(changes)).values for s in (0, 1)], 1)


@cache
def scan(scanner, letters):
    """Odds by strand, kind and the number of bases left of the cut."""
    (batch,) = scanner.scan([("a", letters.encode())], 0)
    _, *columns = (column.tolist() for column in batch.sites)
    return {(s, k, at - (s == k)): np.exp(value) for at, s, k, value in zip(*columns, strict=True)}


def probability(odds):
    return odds / (1 + odds)


@cache
def stops(letters, strand):
    return sum(map((reverse_complement(letters) if strand else letters).count, ["TAA", "TAG", "TGA"]))


def shared_start(one, other):
    return [*map(operator.eq, one, other), False].index(False)


def slow_changes(scanner, letters, position, ref, alt, real):
    """Scans both whole sequences, and matches cuts through what the two share at either end."""
    changed = letters[: position - 1] + alt + letters[position - 1 + len(ref) :]
    prefix = shared_start(letters, changed)
    suffix = shared_start(letters[::-1], changed[::-1])
    shorter = min(len(letters), len(changed))

    def partners(cut, own, other):
        from_left = {cut} if cut <= max(prefix, shorter - suffix) else set()
        return from_left | ({cut + other - own} if own - cut <= max(suffix, shorter - prefix) else set())

    before, after = scan(scanner, letters), scan(scanner, changed)
    largest = np.zeros((2, len(EVENTS)))
    first = min(prefix, shorter - suffix)
    unchanged_end = min(suffix, shorter - prefix)
    for event, sites, others, own, other in (
        ("G", after, before, changed, letters),
        ("L", before, after, letters, changed),
    ):
        last = len(own) - unchanged_end
        for (strand, kind, cut), odds in sites.items():
            depth_in_exon = cut - last if strand == kind else first - cut
            if not (first - DISTANCE <= cut - (strand == kind) < last + DISTANCE) or (
                depth_in_exon >= 3 and stops(own, strand) != stops(other, strand)
            ):
                continue
            same = [(strand, kind, partner) for partner in partners(cut, len(own), len(other))]
            rival = max([others.get(site, 0) for site in same], default=0)
            if event == "L":
                use = max(odds, 9)
                start = max(probability(odds), real.get((strand, kind, cut), 0))
                change = start * (1 - probability(use * rival / odds) / probability(use))
            else:
                around = range(first - 50, len(letters) - unchanged_end + 51)
                near = max(real.get((strand, kind, at), 0) for at in around)
                moved = cut if strand else cut + len(other) - len(own)
                onward = (moved + (-step if strand else step) for step in range(1, 23))
                follows = max(real.get((strand, kind, at), 0) for at in onward)
                rises = []
                for chance, prior in [(near, 0.02), (follows, 0.3)][: 1 + (kind == 1 and not rival)]:
                    factor = max(1, (1 / scanner.base_rate[kind] - 1) * prior / (1 - prior))
                    low, high = (
                        chance * probability(factor * o) + (1 - chance) * probability(o)
                        for o in (rival, odds)
                    )
                    rises.append(high - low)
                start = max([probability(rival), *(real.get(site, 0) for site in same)])
                change = max(rises) * (1 - start) / (1 - probability(rival))
            column = EVENTS.index("DA"[kind] + event)
            largest[strand, column] = max(largest[strand, column], change)
    return largest


def random_changes(letters, near, count):
    """Substitutions, deletions, insertions, duplications and replacements of another length."""
    rng = np.random.default_rng(0)
    while count:
        at = int(np.clip(rng.choice(near) + rng.integers(-6, 6), 0, len(letters) - 6))
        ref = letters[at : at + rng.choice([1, 1, 2, 3, 6])]
        novel = "".join(rng.choice(list("ACGT"), rng.integers(1, 5)))
        alt = [novel, ref[0], ref + novel, ref + ref, (novel * 6)[: len(ref)]][rng.integers(5)]
        if alt != ref:
            count -= 1
            yield at + 1, ref, alt


def true_sites(annotation, length):
    genes = [gene for gene in annotation.transcripts if gene.contig == "chr1" and gene.exons[-1][1] < length]
    for gene in genes:
        strand = dna.STRANDS.index(gene.strand)
        for start, stop in gaps(gene.exons):
            yield from ((strand, strand, start), (strand, 1 - strand, stop))


@pytest.mark.parametrize("annotated", [False, True])
def test_scores_equal_those_of_scanning_the_changed_sequence(
    scanner, site_models, contig, annotation, annotated
):
    letters = contig[: annotation.transcripts[2].exons[-1][1] + 1]
    known = set(true_sites(annotation, len(letters)))
    changes = list(random_changes(letters, [0, len(letters), *sorted(cut for *_, cut in known)], 80))
    effects = score(scanner, letters, changes, annotation if annotated else None)
    assert not any(effects.reasons)
    assert effects.values[:, DS].max() > 0.5
    scanned = {site: probability(o) for site, o in scan(scanner, letters).items() if probability(o) >= 0.001}
    for change, (gene,), values in zip(changes, effects.genes, effects.values, strict=True):
        exons = [exon for t in annotation.transcripts[:3] if t.gene == gene.symbol for exon in t.exons]
        real = {site: p for site, p in scanned.items() if not any(a <= site[2] <= b for a, b in exons)}
        real |= {site: 0.9 for site in known if any(site[2] in exon for exon in exons)}
        expected = slow_changes(site_models, letters, *change, real)
        assert values[DS] == pytest.approx(expected[gene.strand] if exons else expected.max(0), abs=1e-4), (
            change
        )
        assert abs(values[AFTER] - values[BEFORE]) == pytest.approx(values[DS])


def test_a_destroyed_site_starts_from_its_probability_in_context(scanner, site_models, contig, annotation):
    letters = contig[:20_000]
    donors = [site for site in true_sites(annotation, 20_000) if site[:2] == (dna.PLUS, dna.DONOR)]
    lost = score(scanner, letters, [(cut + 1, "G", "A") for *_, cut in donors]).values[:, DS, -1]
    in_context, alone = (
        np.array([probability(scan(s, letters)[d]) for d in donors]) for s in (scanner, site_models)
    )
    assert lost == pytest.approx(np.maximum(in_context, alone), abs=1e-5)
    assert lost.mean() > alone.mean() + 0.1


def test_only_tiles_with_variants_are_scanned_and_neighbours_change_nothing(
    scanner, contig, annotation, monkeypatch
):
    monkeypatch.setattr(real_sites, "TILE", 6000)
    monkeypatch.setattr(real_sites, "TILE_MARGIN", 1000)
    letters, lengths, whole_scan = contig[:30_000], [], scanner.scan

    def counted(records, *options, **more):
        records = list(records)
        lengths.extend(len(text) for _, text in records)
        return whole_scan(records, *options, **more)

    monkeypatch.setattr(scanner, "scan", counted)
    score(scanner, letters, [(15_000, letters[14_999], "TT")])
    assert lengths == [8000]
    changes = list(random_changes(letters, [6000, *(cut for *_, cut in true_sites(annotation, 30_000))], 30))
    alone = [score(scanner, letters, [change]).values[0] for change in changes]
    assert (score(scanner, letters, changes).values == alone).all()
    lengths.clear()
    scorer = AlleleScorer(scanner, Reference([("c", letters.encode())]), DISTANCE)
    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(lambda change: scorer.score([("c", *change)]).values[0], changes))
    assert (np.array(threaded) == alone).all()
    assert len(lengths) <= 5


def test_a_genes_sites_do_not_leak_into_its_neighbour(scanner, contig, annotation):
    gene = next(g for g in annotation.transcripts if g.strand == "+" and len(g.exons) > 2)
    over = GeneModel("chr1", "+", ((gene.exons[0][0], gene.exons[-1][1]),), None, 0, "over")
    changes = [(start + 1, "G", "A") for start, _ in gaps(gene.exons)]
    own, other, both = (
        score(scanner, contig[:30_000], changes, Annotation("", transcripts=genes)).values
        for genes in ([gene], [over], [over, gene])
    )
    assert (both[::2] == own).all() and (both[1::2] == other).all()
    assert other[:, DS, -1].min() < 0.89 < own[:, DS, -1].min()


def test_the_reverse_complement_gives_mirrored_scores(scanner, contig, annotation):
    letters = contig[:6000]
    changes = list(random_changes(letters, [cut for *_, cut in true_sites(annotation, 6000)], 200))
    mirrored = [
        (6002 - at - len(ref), reverse_complement(ref), reverse_complement(alt)) for at, ref, alt in changes
    ]
    forward = on_both_strands(scanner, letters, changes)
    backward = on_both_strands(scanner, reverse_complement(letters), mirrored)
    assert forward[:, :, DS] == pytest.approx(backward[:, ::-1, DS], abs=1e-5)


def test_a_destroyed_site_is_reported_at_its_exon_base(scanner, contig, annotation):
    sites = list(true_sites(annotation, 20_000))
    assert len({site[:2] for site in sites}) == 4
    for strand, kind, cut in sites:
        position = cut + (strand == kind)
        change = position, contig[position - 1], "A"
        values = score(scanner, contig[:20_000], [change], annotation).values[0]
        change, offset, _, after = values[:, EVENTS.index("DA"[kind] + "L")]
        assert (change > 0.89, offset, after) == (True, -1 if strand == kind else 1, 0)


@pytest.mark.parametrize(
    "spellings",
    [
        [(0, "CTT", "C"), (3, "TTT", "T"), (0, "CTTTTTA", "CTTTA"), (4, "TTA", "A")],
        [(0, "C", "CTT"), (5, "T", "TTT"), (6, "A", "TTA"), (2, "tt", "tttt")],
        [(7, "G", "C"), (5, "TAG", "TAC")],
    ],
)
def test_spellings_of_one_change_agree(scanner, contig, spellings):
    letters = contig[:500] + "CTTTTTAGGTAAGT" + contig[500:900]
    values = on_both_strands(scanner, letters, [(501 + at, ref, alt) for at, ref, alt in spellings])
    values[:, :, DP] += np.array([at for at, *_ in spellings])[:, None, None]
    assert values[0, :, DS].max() > 0.001
    assert (values == values[0]).all()


def test_a_new_stop_codon_near_an_exons_end_leaves_its_donor_alone(scanner, contig, annotation):
    for gene in annotation.transcripts[:20]:
        first = gene.coding[0]
        end = min(stop for _, stop in gene.exons if stop > first)
        if gene.strand == "+" and first + 30 < end < gene.coding[1]:
            at = first + (end - first - 9) // 3 * 3
            changes = [(at + 1, contig[at : at + 3], "TAA"), (end + 1, "G", "A")]
            stop_codon, no_donor = score(scanner, contig, changes, annotation).values[:, :, -1]
            assert no_donor[DS] > 0.89
            assert stop_codon[BEFORE] < 0.89  # So the site that it reports is not the annotated donor.


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ((1, "C", "G"), "ref_mismatch"),
        ((5, "A", "G"), "n_in_genome"),
        ((4, "AA", "A"), "ref_mismatch"),
        ((1, "A", "a"), "no_change"),
        ((0, "A", "G"), "outside_contig"),
        ((6005, "TT", "T"), "outside_contig"),
        ((1, "-", "G"), "ref_not_bases"),
        ((1, "A", "."), "no_alternate"),
        ((1, "A", "*"), "spanning_deletion"),
        ((1, "A", "<DEL>"), "symbolic_allele"),
        ((1, "A", "A]chr2:5]"), "symbolic_allele"),
        ((1, "A", "N"), "alt_not_acgt"),
        ((5, "NT", "N"), "alt_not_acgt"),
        ((1, "A", "A" + "C" * 6000), "too_long"),
        ((3000, "TT", "T"), "too_long"),
        ((5, "N", "G"), ""),
    ],
)
def test_an_allele_with_no_score_has_a_reason(scanner, change, reason):
    assert score(scanner, "ACGTR" + "T" * 6000, [change]).reasons == [reason]


def test_a_large_genome_reads_the_same_from_its_scratch_file(monkeypatch):
    monkeypatch.setattr(reference, "_IN_MEMORY", 4)
    genome = Reference([("a", b"ACGTN"), ("b", b""), ("c", b"tt")])
    assert list(map(dna.decode, genome.contigs)) == ["ACGTN", "", "TT"]
