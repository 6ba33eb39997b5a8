"""Predicting the sites of a stream of sequences, a block at a time."""
