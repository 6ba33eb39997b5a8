"""The command line. Its modules import the rest of the package only inside commands, to start fast."""

from cladesite.cli import example, localization, models, serving, splice, splice_training
from cladesite.cli.program import main

__all__ = ["example", "localization", "main", "models", "serving", "splice", "splice_training"]
