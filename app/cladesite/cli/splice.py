"""`cladesite scan` and `cladesite variants`: using a splice model."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cladesite.cli.outputs import opened_output
from cladesite.cli.program import app
from cladesite.cli.running import OutputOption, ThreadsOption, run_output, say

ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="MODEL", help="name, name@3 or name@alias. [default: eukaryotes]"),
]
OrganismOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A tip or clade of the model's tree. [default: the best fit]"),
]
NoContextOption = Annotated[bool, typer.Option("--no-context", help="The site models alone, without genes.")]


@app.command()
def scan(
    fasta: Annotated[Path, typer.Argument(metavar="FASTA", help="May be compressed; - is standard input.")],
    model: ModelOption = None,
    organism: OrganismOption = None,
    min_probability: Annotated[
        float | None,
        typer.Option(metavar="P", help="0 lists every candidate. [default: 0.05; for spsc, all that count]"),
    ] = None,
    format: Literal["tsv", "bed", "introns", "spsc", "hints", "bigwig"] = "tsv",
    strand: Annotated[Literal["+", "-"] | None, typer.Option(help="List one strand only.")] = None,
    kind: Annotated[Literal["donor", "acceptor"] | None, typer.Option(help="List one kind only.")] = None,
    hints_config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where AUGUSTUS's config goes. [default: the output's name + .cfg]"
        ),
    ] = None,
    no_context: NoContextOption = False,
    threads: ThreadsOption = None,
    output: OutputOption = None,
) -> None:
    """List the splice sites of a FASTA file."""
    from cladesite.services.splice_scan import Scan

    run_output(
        Scan,
        output,
        fasta=fasta,
        model=model,
        organism=organism,
        min_probability=min_probability,
        format=format,
        strand=strand,
        site_kind=kind,
        no_context=no_context,
        threads=threads,
    )
    if format == "hints" or hints_config:
        _write_hints_config(hints_config, output)


def _write_hints_config(path: Path | None, hints: Path | None) -> None:
    from cladesite.splice.outputs.augustus import hints_config

    if path is None:
        if hints is None or not hints.is_file():
            return say("AUGUSTUS needs a config file with these hints: get it with -o or --hints-config.")
        path = hints.with_name(f"{hints.name}.cfg")
        if path.exists():  # It was not named by the user, who may have tuned it.
            return say(f"Kept {path}, for AUGUSTUS's --extrinsicCfgFile.")
    with opened_output(path) as stream:
        stream.write(hints_config().encode())
    return say(f"Wrote {path}, for AUGUSTUS's --extrinsicCfgFile.")


@app.command()
def variants(
    vcf: Annotated[Path, typer.Argument(metavar="VCF", help="May be compressed; - is standard input.")],
    genome: Annotated[Path, typer.Option(metavar="FASTA", help="The assembly that the VCF was called on.")],
    annotation: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Gives each variant its genes and their strands.")
    ] = None,
    model: ModelOption = None,
    organism: OrganismOption = None,
    distance: Annotated[
        int, typer.Option(metavar="N", help="How far from a variant to look for sites.")
    ] = 50,
    format: Literal["vcf", "tsv"] = "vcf",
    threads: ThreadsOption = None,
    output: OutputOption = None,
) -> None:
    """Score a VCF's alleles for the gain and loss of splice sites."""
    flags = dict(locals())
    from cladesite.services.splice_variants import Variants

    run_output(Variants, **flags)
