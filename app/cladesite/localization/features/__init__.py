"""From records to numbers: one view for each kind of evidence. Start at `evidence.py`."""
