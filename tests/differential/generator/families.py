"""The parts of C++ beyond plain functions and data, which a kernel uses only on request."""

import random
from enum import StrEnum, auto


class Family(StrEnum):
    RECURSION = auto()
    FUNCTION_POINTERS = auto()
    MEMBER_POINTERS = auto()
    VIRTUAL = auto()
    STD_FUNCTION = auto()
    HEAP = auto()
    CONTAINERS = auto()
    RUNTIME_ARRAYS = auto()
    GLOBALS = auto()
    ERROR_PATHS = auto()
    SIMD = auto()
    DOUBLE = auto()
    LONG_DOUBLE = auto()
    SECOND_FILE = auto()


def choose_families(seed: str, allowed: frozenset[Family]) -> list[Family]:
    """Draws on a sequence of its own, so that a kernel without families does not depend on what families exist."""
    dice = random.Random(f"{seed}/families")
    shuffled = [family for family in dice.sample(list(Family), len(Family)) if family in allowed]
    return shuffled[: dice.choice([1, 2, 2, 2, 3, 3])]
