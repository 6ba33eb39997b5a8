"""The command line. Its modules import the rest of the package only inside commands, to start fast."""

from cladesite.cli import models, serving
from cladesite.cli.program import main

__all__ = ["main", "models", "serving"]
