"""Phylogenies and the methods that learn along them. Knows no DNA."""
