"""How well one annotation's coding genes match another's."""

from collections.abc import Iterable
from typing import NamedTuple

from cladesite.errors import DataError
from cladesite.formats.annotation import Annotation, Span, gaps
from cladesite.formats.contigs import ContigNames

Row = dict[str, str | float]


class _Chain(NamedTuple):
    """A transcript's coding exons."""

    contig: int | str
    """The reference's number for it, or else its name."""
    strand: str
    exons: tuple[Span, ...]


def grade_genes(reference: Annotation, predicted: Annotation) -> tuple[list[Row], list[str]]:
    """A row of figures each for genes, coding exons and the introns between those, and notes.

    A predicted gene stands for its first transcript, and is right if any reference transcript has the
    same coding exons. Reference transcripts that share coding bases on a strand count as one gene.
    """
    notes = [*_notes(reference), *_notes(predicted)]
    names = ContigNames(list(dict.fromkeys(cds.contig for cds in reference.cds)))

    def chain(contig: str, strand: str, exons: tuple[Span, ...]) -> _Chain:
        number = names.find(contig)
        return _Chain(contig if number is None else number, strand, exons)

    locus = _loci({chain(*cds[:3]) for cds in reference.cds})
    firsts = {(cds.contig, cds.strand, cds.gene_id): cds for cds in reversed(predicted.cds)}
    called = {chain(*cds[:3]) for cds in firsts.values()}
    if all(isinstance(each.contig, str) for each in called):
        raise DataError(names.mismatch(predicted.source, reference.source))

    found = {locus[each] for each in called & locus.keys()}
    rows = [_figures("gene", len(found), len(called), len(set(locus.values())))]
    for level, parts in (("exon", tuple), ("intron", gaps)):
        ours, real = (
            {(contig, strand, part) for contig, strand, exons in chains for part in parts(exons)}
            for chains in (called, locus)
        )
        rows.append(_figures(level, len(ours & real), len(ours), len(real)))
    return rows, [*notes, *names.notes(reference.source)]


def _notes(annotation: Annotation) -> Iterable[str]:
    if not annotation.cds:
        raise DataError(f"{annotation.source} has no CDS rows, and genes are graded by their coding exons.")
    yield f"Read {annotation.source} as {annotation.dialect}: {len(annotation.cds):,} coding transcripts."
    if noncoding := sum(model.coding is None for model in annotation.transcripts):
        yield f"Left out: transcripts with no CDS ({noncoding:,})."
    if annotation.reused_ids:
        yield f"Ids that name more than one locus, each graded on its own: {len(annotation.reused_ids):,}."


def _loci(chains: set[_Chain]) -> dict[_Chain, _Chain]:
    """For each transcript, the one that represents all those joined to it by overlapping exons."""
    groups = {chain: [chain] for chain in chains}
    furthest: dict[tuple[int | str, str], tuple[int, _Chain]] = {}
    for (start, stop), chain in sorted((exon, each) for each in chains for exon in each.exons):
        reach, other = furthest.get(chain[:2], (0, chain))
        if start < reach and groups[chain] is not groups[other]:
            smaller, larger = sorted((groups[chain], groups[other]), key=len)
            larger += smaller
            groups.update(dict.fromkeys(smaller, larger))
        if stop > reach:
            furthest[chain[:2]] = stop, chain
    return {chain: group[0] for chain, group in groups.items()}


def _figures(level: str, right: int, predicted: int, reference: int) -> Row:
    shares = {
        "precision": right / (predicted or 1),
        "recall": right / (reference or 1),
        "f1": 2 * right / (predicted + reference or 1),
    }
    counts = {"right": right, "predicted": predicted, "reference": reference}
    return {"level": level, **{name: round(share, 4) for name, share in shares.items()}, **counts}
