import math
import operator

import numpy as np
import pytest

from cladesite.example.genomes import reverse_complement
from cladesite.formats.annotation import gaps, read_annotation
from cladesite.formats.fasta import read_fasta
from cladesite.splice import dna
from cladesite.splice.loading import place_annotation
from cladesite.splice.variants import EVENTS, reference
from cladesite.splice.variants.comparing import AFTER, BEFORE, DP, DS, KNOWN_ODDS
from cladesite.splice.variants.effects import AlleleScorer
from cladesite.splice.variants.genes import GeneIndex
from cladesite.splice.variants.reference import Reference

DISTANCE = 20


@pytest.fixture(scope="module")
def scanner(example_model):
    return example_model.scanner("Alpha_prima", context=False)


@pytest.fixture(scope="module")
def contig(example):
    return next(read_fasta(example / "genomes" / "Alpha_prima.fa")).letters.decode()


@pytest.fixture(scope="module")
def annotation(example):
    return read_annotation(example / "genomes" / "Alpha_prima.gff3")


def score(scanner, letters, changes, annotation=None):
    """The contig lies between two others, which must not show through at its ends."""
    genome = Reference([("before", b"CAGGTAAGT" * 9), ("chr1", letters.encode()), ("after", b"TTTTCAG" * 9)])
    genes = None
    if annotation:
        placed = place_annotation(annotation, "genome", genome.contig_names, genome.contigs)
        genes = GeneIndex(placed, genome, DISTANCE)
    return AlleleScorer(scanner, genome, DISTANCE, genes).score([("chr1", *change) for change in changes])


def scan(scanner, letters):
    """Log-odds by strand, kind and the number of bases left of the cut."""
    (batch,) = scanner.scan([("a", letters.encode())], 0)
    _, *columns = (column.tolist() for column in batch.sites)
    return {(s, k, at - (s == k)): value for at, s, k, value in zip(*columns, strict=True)}


def shared_start(one, other):
    return [*map(operator.eq, one, other), False].index(False)


def slow_changes(scanner, letters, position, ref, alt, known=()):
    """Scans both whole sequences, and matches cuts through what the two share at either end."""
    changed = letters[: position - 1] + alt + letters[position - 1 + len(ref) :]
    prefix = shared_start(letters, changed)
    suffix = shared_start(letters[::-1], changed[::-1])
    shorter = min(len(letters), len(changed))

    def partners(cut, own, other):
        from_left = {cut} if cut <= max(prefix, shorter - suffix) else set()
        return from_left | ({cut + other - own} if own - cut <= max(suffix, shorter - prefix) else set())

    before, after = scan(scanner, letters), scan(scanner, changed)
    for strand, kind, cut in before.keys() & known:
        lift = max(0, math.log(KNOWN_ODDS) - before[strand, kind, cut])
        before[strand, kind, cut] += lift
        for partner in partners(cut, len(letters), len(changed)):
            after[strand, kind, partner] = after.get((strand, kind, partner), -math.inf) + lift
    largest = np.zeros((2, len(EVENTS)))
    for event, sites, others, own, other in (
        ("G", after, before, changed, letters),
        ("L", before, after, letters, changed),
    ):
        first, last = min(prefix, shorter - suffix), len(own) - min(suffix, shorter - prefix)
        for (strand, kind, cut), log_odds in sites.items():
            depth_in_exon = cut - last if strand == kind else first - cut
            if first - DISTANCE <= cut - (strand == kind) < last + DISTANCE and depth_in_exon < 3:
                rivals = [
                    others.get((strand, kind, p), -math.inf) for p in partners(cut, len(own), len(other))
                ]
                change = 1 / (1 + math.exp(-log_odds)) - 1 / (1 + math.exp(-max(rivals, default=-math.inf)))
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
def test_scores_equal_those_of_scanning_the_changed_sequence(scanner, contig, annotation, annotated):
    letters = contig[: annotation.transcripts[2].exons[-1][1] + 1]
    known = set(true_sites(annotation, len(letters)))
    changes = list(random_changes(letters, [0, len(letters), *sorted(cut for *_, cut in known)], 80))
    effects = score(scanner, letters, changes, annotation if annotated else None)
    assert not any(effects.reasons)
    assert effects.values[:, :, DS].max() > 0.5
    for change, values in zip(changes, effects.values, strict=True):
        expected = slow_changes(scanner, letters, *change, known if annotated else ())
        assert values[:, DS] == pytest.approx(expected, abs=1e-5), change
        assert abs(values[:, AFTER] - values[:, BEFORE]) == pytest.approx(values[:, DS])


def test_the_reverse_complement_gives_mirrored_scores(scanner, contig, annotation):
    letters = contig[:6000]
    changes = list(random_changes(letters, [cut for *_, cut in true_sites(annotation, 6000)], 200))
    mirrored = [
        (6002 - at - len(ref), reverse_complement(ref), reverse_complement(alt)) for at, ref, alt in changes
    ]
    forward, backward = (
        score(scanner, letters, changes),
        score(scanner, reverse_complement(letters), mirrored),
    )
    assert forward.values[:, :, DS] == pytest.approx(backward.values[:, ::-1, DS], abs=1e-6)


def test_a_destroyed_site_is_reported_at_its_exon_base(scanner, contig, annotation):
    sites = list(true_sites(annotation, 20_000))
    assert len({site[:2] for site in sites}) == 4
    for strand, kind, cut in sites:
        position = cut + (strand == kind)
        change = position, contig[position - 1], "A"
        values = score(scanner, contig[:20_000], [change], annotation).values[0, strand]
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
    values = score(scanner, letters, [(501 + at, ref, alt) for at, ref, alt in spellings]).values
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
            stop_codon, no_donor = score(scanner, contig, changes, annotation).values[:, dna.PLUS, :, -1]
            assert no_donor[DS] > 0.89
            assert stop_codon[BEFORE] < 0.89  # So the site that it reports is not the annotated donor.


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ((1, "C", "G"), "ref_mismatch"),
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
