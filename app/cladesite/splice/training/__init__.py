"""Training splice models from genomes."""

from cladesite.splice.training.train import train_splice

__all__ = ["train_splice"]
