"""Finds the folders that sit inside the package in a wheel, and beside `app/` in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parents[1]

MIGRATIONS = _ROOT / "migrations"
STARTER_FILES = _ROOT / "models"
