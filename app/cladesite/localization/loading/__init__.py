"""From a user's files to gene records."""

from cladesite.localization.loading.dataset import Sources, load_dataset

__all__ = ["Sources", "load_dataset"]
