#!/usr/bin/env python3
"""Prints compiler/devicelib/math/polynomials.hpp, for clang-format to lay out. It needs mpmath."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

Function = Callable[[Any], Any]
NODES = 160


@dataclass
class Fit:
    """`weight` turns an error of `function` into the relative error of the result that it is part of."""

    name: str
    meaning: str
    function: Function
    weight: Function
    low: float
    high: float
    terms: tuple[int, int]  # for float and double, or 0 for neither
    double_high: float | None = None


def odd_tail(name: str, of: str, function: Function, limit: float, terms: tuple[int, int]) -> Fit:
    return Fit(
        name,
        f"{of}(x) = x + x^3 p(x^2), for |x| up to {limit}",
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
        0,
        limit**2,
        terms,
    )


def relative(name: str, meaning: str, function: Function, span: tuple[float, float], terms: tuple[int, int]) -> Fit:
    return Fit(name, meaning, function, lambda x: 1 / function(x), *span, terms)


def exp_tail(x: mp.mpf) -> mp.mpf:
    return (mp.expm1(x) - x) / x**2


def scaled_erfc(t: mp.mpf) -> mp.mpf:
    x = 4 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x)


def stirling_tail(z: mp.mpf) -> mp.mpf:
    x = 1 / mp.sqrt(z)
    return (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2) * x


FITS = [
    Fit("exp_tail", "exp(x) = 1 + x + x^2 p(x), for |x| up to ln 2 / 2",
        exp_tail, lambda x: x * x / mp.exp(x), -0.3468, 0.3468, (5, 10)),
    Fit("expm1_tail", "exp(x) - 1 = x + x^2 p(x), for |x| up to ln 2 / 2, with a small relative error",
        exp_tail, lambda x: x * x / mp.expm1(x), -0.3468, 0.3468, (6, 11)),
    Fit("log1p_tail", "log(1 + x) = x + x^2 p(x), for 1 + x between the square roots of 1/2 and 2",
        lambda x: (mp.log1p(x) - x) / x**2, lambda x: x * x / mp.log1p(x), -0.2929, 0.4143, (9, 0)),
    Fit("offset_log1p_tail", "The same for x from -1/4 to 1/2",
        lambda x: (mp.log1p(x) - x) / x**2, lambda x: x * x / mp.log1p(x), -0.25, 0.5, (9, 0)),
    Fit("offset_atanh_tail", "2 atanh(x) = 2 x + x^3 p(x^2), for |x| up to 1/5",
        lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z, lambda z: z / 2, 0, 0.04, (0, 8)),
    Fit("atanh_tail", "2 atanh(x) = 2 x + x^3 (2/3 + x^2 p(x^2)), for |x| up to 0.1716, with ten bits to spare",
        lambda z: ((2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z - mp.mpf(2) / 3) / z,
        lambda z: z * z / 2, 0, 0.02946, (3, 7)),
    odd_tail("sin_tail", "sin", mp.sin, 0.787, (3, 6)),
    Fit("cos_tail", "cos(x) = 1 - x^2 / 2 + x^4 p(x^2), for |x| up to 0.787",
        lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2, lambda z: z * z / mp.cos(mp.sqrt(z)), 0, 0.787**2, (3, 6)),
    odd_tail("tan_tail", "tan", mp.tan, 0.787, (6, 14)),
    odd_tail("asin_tail", "asin", mp.asin, 0.5, (5, 12)),
    odd_tail("atan_tail", "atan", mp.atan, 1, (8, 20)),
    odd_tail("sinh_tail", "sinh", mp.sinh, 1, (4, 7)),
    odd_tail("tanh_tail", "tanh", mp.tanh, 0.625, (5, 11)),
    Fit("erf_tail", "erf(x) = x + x p(x^2), for |x| up to 1",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)), 0, 1, (7, 12)),
    Fit("log_of_erfc", "erf(1 + x) = 1 - exp(p(x)), for x from 0 until the result is 1",
        lambda x: mp.log(mp.erfc(1 + x)), lambda x: mp.erfc(1 + x), 0, 3, (7, 19), 5),
    relative("scaled_erfc", "erfc(x) = exp(-x^2) p((x - 4) / (x + 4)) / (1 + 2 x), for x from 0.5 to 28",
             scaled_erfc, (-0.778, 0.751), (11, 22)),
    relative("lgamma_near_1", "lgamma(1 + x) = x p(x), for |x| up to 0.5",
             lambda x: mp.loggamma(1 + x) / x, (-0.5, 0.5), (13, 28)),
    relative("lgamma_near_2", "lgamma(2 + x) = x p(x), for |x| up to 0.5",
             lambda x: mp.loggamma(2 + x) / x, (-0.5, 0.5), (9, 18)),
    Fit("stirling_tail", "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + p(1 / x^2) / x, for x from 8 on",
        stirling_tail, lambda z: z / 8, 0, 1 / 64, (2, 5)),
]  # fmt: skip


def coefficients(fit: Fit, high: float, terms: int, digits: int) -> tuple[list[float], float]:
    """Least squares at Chebyshev's nodes, and the worst error in ULP. Later terms make up for each one's rounding."""
    nodes = [fit.low + (high - fit.low) * (1 + mp.cos(mp.pi * (i + 0.5) / NODES)) / 2 for i in range(NODES)]
    rows = [(x, fit.function(x), fit.weight(x)) for x in nodes]
    moments = [mp.fsum(w * w * x**n for x, _, w in rows) for n in range(2 * terms)]
    goals = [mp.fsum(w * w * y * x**n for x, y, w in rows) for n in range(terms)]
    found: list[float] = []
    for first in range(terms):
        free = range(first, terms)
        left = [goals[i] - mp.fsum(c * moments[i + j] for j, c in enumerate(found)) for i in free]
        exact = mp.lu_solve(mp.matrix([[moments[i + j] for j in free] for i in free]), left)[0]
        with mp.workprec(digits):
            found.append(float(+exact))
    return found, float(max(abs((mp.polyval(found[::-1], x) - y) * w) for x, y, w in rows) * 2**digits)


def literal(value: float, suffix: str) -> str:
    significand, exponent = value.hex().split("p")
    return f"{significand.rstrip('0').rstrip('.')}p{int(exponent)}{suffix}"


def main() -> None:
    mp.mp.dps = 120
    print("// Written by scripts/fit_polynomials.py. Beside each is the most that it adds to a result's error.")
    print('#pragma once\n\n#include "compiler/devicelib/math/operations.hpp"')
    for fit in FITS:
        print(f"\n/// {fit.meaning}.")
        for real, digits, terms, high in (
            ("float", 24, fit.terms[0], fit.high),
            ("double", 53, fit.terms[1], fit.double_high or fit.high),
        ):
            if terms != 0:
                found, error = coefficients(fit, high, terms, digits)
                listed = ", ".join(literal(each, "F" if real == "float" else "") for each in found)
                remark = f"  // {error:.2g} ULP" if error < 1 else ""
                print(f"inline {real} {fit.name}({real} x) {{{remark}\n  return horner(x, {listed});\n}}")


if __name__ == "__main__":
    main()
