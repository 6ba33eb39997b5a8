"""What a change of sequence does to nearby donors and acceptors."""

EVENTS = ("AG", "AL", "DG", "DL")
"""Acceptor gain and loss, donor gain and loss."""
MEASURES = ("DS", "DP", "REF", "ALT")
"""The change of probability; the site's exon base minus POS; its probability before and after."""
FIELDS = [f"{measure}_{event}" for measure in MEASURES for event in EVENTS]
