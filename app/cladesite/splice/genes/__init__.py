"""From the gene pass's likely exons to gene models.

Each block of sequence gives its exons. A whole contig's exons are joined into a graph, level 1 corrects the
weight of every exon and intron, and the best path through the graph holds the genes.
"""
