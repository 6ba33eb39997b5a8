"""The web page and the model report."""
