#!/usr/bin/env python3
"""Prints compiler/devicelib/math/long_double_constants.hpp. It needs mpmath, and its output needs clang-format."""

from collections.abc import Iterable
from typing import Any

import mpmath as mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

Real = Any  # mpmath has no type annotations
SIGNIFICAND_BITS = 127
# Seven words from the first one that matters for the largest exponent, which is 16383.
WORDS_OF_TWO_OVER_PI = (16383 - 114) // 64 + 7


def stored(value: Real) -> str:
    fraction, exponent = mp.frexp(abs(value))
    bits = int(mp.nint(mp.ldexp(fraction, SIGNIFICAND_BITS)))
    return f"{{{bits >> 64:#018x}, {bits % 2**64:#018x}, {exponent - 1}, {int(value < 0)}}}"


def constant(name: str, value: Real) -> None:
    print(f"inline constexpr StoredWide {name}{stored(value)};")


def series(name: str, comment: str, coefficients: Iterable[Real]) -> None:
    print(f"\n/// {comment}\ninline constexpr StoredWide {name}[] = {{{', '.join(map(stored, coefficients))}}};")


def main() -> None:
    mp.mp.prec = 400
    print("// Written by scripts/long_double_constants.py. Each series starts with its constant term.")
    print('#pragma once\n\n#include "compiler/devicelib/math/wide_program.hpp"\n\nnamespace wide {\n')
    ln2_high = mp.ldexp(mp.floor(mp.ldexp(mp.ln2, 64)), -64)
    constant("pi", mp.pi)
    constant("half_pi", mp.pi / 2)
    constant("ln2", mp.ln2)
    constant("ln2_high", ln2_high)
    constant("ln2_low", mp.ln2 - ln2_high)
    constant("ln10", mp.ln10)
    constant("log2e", 1 / mp.ln2)
    constant("log10e", 1 / mp.ln10)
    constant("third", mp.mpf(1) / 3)
    constant("two_over_root_pi", 2 / mp.sqrt(mp.pi))
    constant("log_root_two_pi", mp.log(2 * mp.pi) / 2)
    series("expm1_terms", "expm1(x) / x, for |x| up to 0.35.", (1 / mp.factorial(k + 1) for k in range(26)))
    series("atanh_terms", "atanh(x) / x in x^2, for |x| up to 0.2.", (1 / mp.mpf(2 * k + 1) for k in range(26)))
    series(
        "sine_terms",
        "sin(x) / x in x^2, for |x| up to pi/2.",
        ((-1) ** k / mp.factorial(2 * k + 1) for k in range(19)),
    )
    series(
        "erf_terms",
        "erf(x) / x in x^2, for |x| up to 2.",
        ((-1) ** k * 2 / mp.sqrt(mp.pi) / mp.factorial(k) / (2 * k + 1) for k in range(52)),
    )
    series(
        "stirling_terms",
        "x times the sum in Stirling's formula, in 1 / x^2, for x from 32 up.",
        (mp.bernoulli(2 * k) / (2 * k * (2 * k - 1)) for k in range(1, 15)),
    )
    series(
        "lgamma_terms",
        "lgamma(2 + x) / x, for |x| up to 1/8.",
        [1 - mp.euler, *((-1) ** k * (mp.zeta(k) - 1) / k for k in range(2, 30))],
    )
    mp.mp.prec = 64 * (WORDS_OF_TWO_OVER_PI + 2)
    words = (int(mp.ldexp(2 / mp.pi, 64 * (k + 1))) % 2**64 for k in range(WORDS_OF_TWO_OVER_PI))
    print(f"\ninline constexpr std::uint64_t words_of_two_over_pi[] = {{{', '.join(f'{w:#018x}' for w in words)}}};")
    print("\n}  // namespace wide")


if __name__ == "__main__":
    main()
