"""A splice model of format 1, in format 2."""

from cladesite.modelfile.stored import StoredModel


def upgraded(stored: StoredModel) -> StoredModel:
    return stored
