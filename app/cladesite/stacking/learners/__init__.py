"""Level-0 learners for everyday use. scikit-learn and SciPy load only when one is fitted."""
