"""What a user does with a genome: find its genes, or check a file of its introns."""
