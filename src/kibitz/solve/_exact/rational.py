"""FLINT's rationals are fast, and never equal a `Fraction`. They are converted here and nowhere else."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpq

Rational: TypeAlias = Any
Vector = dict[int, Rational]
"""A sparse vector."""

ZERO: Rational = fmpq(0)
ONE: Rational = fmpq(1)


def rational(number: Fraction | int) -> Rational:
    return fmpq(number.numerator, number.denominator)


def fraction(number: Rational) -> Fraction:
    return Fraction(int(number.p), int(number.q))
