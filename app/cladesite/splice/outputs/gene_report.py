"""One HTML page about a genome's predicted genes. It has no scripts, and loads nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template

import numpy as np

from cladesite import __version__
from cladesite.formats.annotation import gaps
from cladesite.splice.loading.genome import Genome
from cladesite.splice.outputs.genes import NamedGene, coding_exons

_LABELS = {
    "genes": "Genes",
    "transcripts": "Transcripts",
    "partial": "Partial genes",
    "doubtful": "Doubtful, and left out",
    "sequences": "Sequences",
    "bases": "Bases",
}
_SEQUENCES_SHOWN = 20
_MOST_EXONS = 20
_BARS_PER_DECADE = 10
_WIDTH, _HEIGHT, _LEFT, _TOP, _MARGIN = 380, 130, 52, 10, 24


def gene_report(
    genome: Genome,
    genes: Sequence[NamedGene],
    counts: Mapping[str, int],
    compartments: Mapping[str, str],
    notes: Iterable[str],
) -> str:
    """`compartments` is by transcript id."""
    located = Counter(compartments.get(next(iter(gene.transcripts)), "not predicted") for gene in genes)
    return Template(Path(__file__).with_suffix(".html").read_text("utf-8")).substitute(
        genome=escape(genome.source),
        counts="".join(
            f"<div><dt>{text}</dt><dd>{counts[key]:,}</dd></div>" for key, text in _LABELS.items()
        ),
        notes="".join(f"<li>{escape(note)}</li>" for note in notes),
        charts="".join(_charts(genes)) or "<p>No gene was found.</p>",
        compartments=_table(
            ["Compartment", "Genes", "Share", ""],
            (
                [escape(name), f"{count:,}", f"{count / len(genes):.1%}", _bar(count / max(located.values()))]
                for name, count in located.most_common()
            ),
        ),
        sequences=_sequence_table(genome, genes),
        version=__version__,
    )


def _sequence_table(genome: Genome, genes: Sequence[NamedGene]) -> str:
    found = Counter(gene.likeliest.transcript.contig for gene in genes)
    lengths = Counter({contig: len(codes) for contig, codes in enumerate(genome.contigs) if len(codes)})
    rows = (
        [
            escape(genome.names[contig]),
            f"{bases:,}",
            f"{found[contig]:,}",
            f"{1e6 * found[contig] / bases:,.0f}",
        ]
        for contig, bases in lengths.most_common(_SEQUENCES_SHOWN)
    )
    return _table(["Sequence", "Bases", "Genes", "Genes per Mb"], rows)


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f"<table><tr><th>{'</th><th>'.join(header)}</th></tr>{body}</table>"


def _bar(share: float) -> str:
    return f'<div class="bar" style="width: {share:.1%}"></div>'


def _charts(genes: Sequence[NamedGene]) -> Iterable[str]:
    if not genes:
        return
    likeliest = [gene.likeliest for gene in genes]
    coding = [[stop - start for start, stop, _ in coding_exons(own)] for own in likeliest]

    scores = [own.probability for own in likeliest]
    summary = f"median {np.median(scores):.2f}; {sum(scores):,.0f} genes expected to be exactly right"
    ticks = {5 * quarter: f"{quarter / 4:g}" for quarter in range(5)}
    yield _histogram("Probability", summary, np.histogram(scores, 20, (0, 1))[0], ticks)

    exons = np.array([len(own) for own in coding])
    summary = f"mean {exons.mean():.1f}; {np.mean(exons == 1):.0%} of genes have one"
    bars = np.bincount(exons.clip(max=_MOST_EXONS), minlength=_MOST_EXONS + 1)[1:]
    places = {count - 0.5: str(count) for count in (1, 5, 10, 15)} | {_MOST_EXONS - 0.5: f"{_MOST_EXONS}+"}
    yield _histogram("Coding exons in a gene", summary, bars, places)

    yield _lengths("Protein length", "residues", [sum(own) // 3 for own in coding])
    yield _lengths("Gene length", "bases", [stop - start for start, stop in (gene.span for gene in genes)])
    yield _lengths("Coding exon length", "bases", [length for own in coding for length in own])
    if introns := [stop - start for own in likeliest for start, stop in gaps(own.transcript.exons)]:
        yield _lengths("Intron length", "bases", introns)


def _lengths(title: str, unit: str, lengths: list[int]) -> str:
    """On a logarithmic axis of whole decades."""
    logs = np.log10(np.maximum(lengths, 1))
    low, high = int(logs.min()), int(logs.max()) + 1
    bars = np.histogram(logs, _BARS_PER_DECADE * (high - low), (low, high))[0]
    ticks = {_BARS_PER_DECADE * (power - low): f"{10**power:,}" for power in range(low, high + 1)}
    return _histogram(
        title, f"median {np.median(lengths):,.0f} {unit}; longest {max(lengths):,}", bars, ticks
    )


def _histogram(
    title: str, summary: str, bars: np.ndarray, ticks: Mapping[int, str] | Mapping[float, str]
) -> str:
    """A tick's place is counted in bars from the left."""
    step, tallest, floor = _WIDTH / len(bars), int(bars.max()), _TOP + _HEIGHT
    shapes = []
    for count, y in ((tallest, _TOP), (0, floor)):
        shapes.append(f'<line x1="{_LEFT}" x2="{_LEFT + _WIDTH}" y1="{y}" y2="{y}"/>')
        shapes.append(f'<text x="{_LEFT - 6}" y="{y + 4}" text-anchor="end">{count:,}</text>')
    for place, count in enumerate(bars.tolist()):
        height = _HEIGHT * count / tallest
        corner = f'x="{_LEFT + place * step:.1f}" y="{floor - height:.1f}"'
        shapes.append(
            f'<rect {corner} width="{step - 1:.1f}" height="{height:.1f}"><title>{count:,}</title></rect>'
        )
    for at, label in ticks.items():
        shapes.append(
            f'<text x="{_LEFT + at * step:.1f}" y="{floor + 16}" text-anchor="middle">{label}</text>'
        )
    box = f"0 0 {_LEFT + _WIDTH + 2 * _MARGIN} {floor + _MARGIN}"
    picture = f'<svg viewBox="{box}" role="img" aria-label="{title}: {summary}">{"".join(shapes)}</svg>'
    return f"<figure><figcaption>{title} <small>{summary}</small></figcaption>{picture}</figure>"
