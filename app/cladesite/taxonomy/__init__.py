"""NCBI's taxonomy, offline: what a name means, and how organisms are related. Knows no models.

Nothing is read until a name is looked up.
"""

from cladesite.taxonomy.names import Identity, UnknownName, identify, identify_label
from cladesite.taxonomy.taxon import Taxon
from cladesite.taxonomy.trees import tree_of_names

__all__ = ["Identity", "Taxon", "UnknownName", "identify", "identify_label", "tree_of_names"]
