"""Checks that settings share."""

from numbers import Integral, Real
from typing import Any, get_args

from genemine_core.errors import InputError


def check_choice(name: str, value: object, choices: Any) -> None:
    """`choices` is a Literal type."""
    if value not in get_args(choices):
        raise InputError(f"{name} is {value!r}. Choose from {', '.join(map(str, get_args(choices)))}.")


def check_whole(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} is {value!r}. Give a whole number from {low:,} to {high:,}.")


def check_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} is {value!r}. Give a number above 0 and at most 1.")
