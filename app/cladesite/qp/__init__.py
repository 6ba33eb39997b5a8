"""The SVM problem and its two solvers. Knows no biology."""
