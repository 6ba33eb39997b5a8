"""What a node's site models look for, as sequence logos."""

from typing import Any

from cladesite.services.models import Models


def node_logos(models: Models, reference: str, organism: str) -> dict[str, dict[str, Any]]:
    """A logo for each kind of site that the model knows, from the node that serves a tip or clade."""
    from cladesite.splice.dna import KINDS

    model = models.splice(reference).model
    node = model.resolve(organism)
    return {KINDS[kind]: svms.scorer(node).logo() for kind, svms in model.level0.svms.items()}
