"""The gene-structure pass: how well each candidate site fits into a whole gene."""
