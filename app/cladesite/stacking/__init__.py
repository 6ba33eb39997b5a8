"""Stacked generalization. Knows no genes."""
