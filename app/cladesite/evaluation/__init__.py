"""Folds, metrics, calibration and statistical comparisons."""
