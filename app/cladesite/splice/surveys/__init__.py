"""Genomes cut into folds of labelled sequence, which every part of the stack learns from."""
