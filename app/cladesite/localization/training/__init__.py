"""From labelled records to a model, and how well it does."""

from cladesite.localization.training.train import train_localization

__all__ = ["train_localization"]
