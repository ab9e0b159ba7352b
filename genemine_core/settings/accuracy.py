"""How accuracy is measured."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class AccuracySettings:
    folds: int = 5
