"""What a protein's sequence says about where it goes."""
