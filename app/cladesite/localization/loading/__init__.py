"""From a user's files to gene records."""

from cladesite.localization.loading.dataset import load_dataset
from cladesite.localization.settings import Sources

__all__ = ["Sources", "load_dataset"]
