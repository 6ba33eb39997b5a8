"""The SVM problem and its two solvers. Knows no biology."""

from typing import Literal

Solver = Literal["auto", "osqp", "coordinate"]
