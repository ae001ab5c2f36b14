"""The random choices of one kernel."""

import random
from collections.abc import Callable
from enum import Enum, auto
from typing import TypeVar

T = TypeVar("T")


class Feature(Enum):
    """Each kernel gets a few of these, so that it is small and yet uses them densely."""

    ASSERTS = auto()
    ATOMICS = auto()
    BARRIERS = auto()
    BIT_FUNCTIONS = auto()
    BYTE_COPIES = auto()
    COLLECTIVES = auto()
    DIVISION = auto()
    DOUBLE = auto()
    FLOAT = auto()
    GOTO = auto()
    HELPERS = auto()
    INT128 = auto()
    OVERFLOW = auto()
    POINTERS = auto()
    RECORDS = auto()
    SWITCH = auto()
    TABLES = auto()
    UNIONS = auto()


LIKELIHOODS = {
    Feature.ASSERTS: 0.2,
    Feature.BARRIERS: 0.4,
    Feature.COLLECTIVES: 0.5,
    Feature.DOUBLE: 0.2,
    Feature.INT128: 0.2,
    Feature.POINTERS: 0.5,
}


class Dice(random.Random):
    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self._features = {feature for feature in Feature if self.chance(LIKELIHOODS.get(feature, 0.35))}
        self._names = 0

    def has(self, feature: Feature) -> bool:
        return feature in self._features

    def thin_out(self, likelihood: float) -> None:
        """Keeps each feature with this likelihood."""
        self._features = {feature for feature in Feature if self.has(feature) and self.chance(likelihood)}

    def add(self, *features: Feature) -> None:
        self._features.update(features)

    def chance(self, likelihood: float) -> bool:
        return self.random() < likelihood

    def one_of(self, *options: tuple[float, Callable[[], T]]) -> T:
        """Calls one of the functions, chosen by weight."""
        return self.choices([make for _, make in options], [weight for weight, _ in options])[0]()

    def name(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}"
