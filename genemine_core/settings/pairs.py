"""How gene pairs are searched."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class PairSettings:
    permutations: int | None = None
