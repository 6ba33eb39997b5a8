"""Protein localization. Data passes through `loading`, `features`, `training`, `prediction` and `outputs`."""
