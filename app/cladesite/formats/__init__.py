"""Files to plain records and back. Knows no models."""
