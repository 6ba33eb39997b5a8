"""Turns a model of format 1 into format 2 as it loads. Nothing else knows of format 1.

Format 1 left part of a model's meaning in the code. Those values are written out here, and never change.
"""

from cladesite.modelfile.stored import StoredModel
from cladesite.modelfile.upgrade import localization, splice


def upgraded(stored: StoredModel) -> StoredModel:
    return (splice if stored.kind == "splice" else localization).upgraded(stored)
