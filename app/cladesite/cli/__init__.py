"""The command line. Its modules import heavy libraries only inside commands, to start fast."""

from cladesite.cli import example, models, serving, tasks
from cladesite.cli.program import main

__all__ = ["example", "main", "models", "serving", "tasks"]
