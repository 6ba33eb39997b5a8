"""What is read off the DNA itself: candidate sites, composition and branch points."""
