"""What goes with a model's probabilities: how far to trust them, and the reasons for them."""
