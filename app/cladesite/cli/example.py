"""`cladesite example`: data for a first run."""

from pathlib import Path
from typing import Annotated

import typer

from cladesite.cli.program import app
from cladesite.cli.running import say


@app.command()
def example(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    seed: Annotated[int, typer.Option(metavar="N", min=0)] = 0,
) -> None:
    """Simulate small genomes, a tree and a gene table to train on."""
    from shlex import quote

    from cladesite.example.files import write_example

    write_example(folder, seed)
    say(
        "Wrote simulated data. Try:",
        f"  cd {quote(str(folder))}",
        "  cladesite annotate new/Beta_nova.fa --junctions new/rnaseq.bam -o genes.gff3 --report report.html",
        "  cladesite train splice --name example --tree tree.nwk --genomes genomes",
        "  cladesite scan new/Beta_nova.fa --model example",
        "  cladesite train localization --name example-genes genes.csv --label localization"
        " --interactions interactions.tsv",
        "  cladesite localize new/genes.csv --model example-genes --interactions interactions.tsv",
    )
