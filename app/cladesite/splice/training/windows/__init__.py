"""Training site models from a table of labelled windows."""

from cladesite.splice.training.windows.training import train_from_windows

__all__ = ["train_from_windows"]
