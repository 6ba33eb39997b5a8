"""The splice stack: a file for each level-0 member, their list in `level0.py`, and level 1."""
