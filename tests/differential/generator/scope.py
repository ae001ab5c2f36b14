"""What the code at one point may read and write."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

from generator.cxx_types import Array, Int, Record, Type

if TYPE_CHECKING:
    from generator.statements import Statements


@dataclass(frozen=True)
class Variable:
    """Any lvalue without side effects."""

    text: str
    type: Type
    writable: bool = True
    lasting: bool = True  # stays accessible in this way across barriers
    bit_field: bool = False


class Holder(Enum):
    PLAIN = auto()  # the start of a window
    PAIR = auto()  # an array of two of those
    CURSOR = auto()  # a structure with the start, and an element


@dataclass(frozen=True)
class Pointer:
    name: str
    holder: Holder
    writable: bool  # of what it points to
    lasting: bool


@dataclass(frozen=True)
class Counters:
    """An array to which all threads apply one commutative atomic operation, and which none reads."""

    text: str
    element: Int
    length: int
    operation: str


@dataclass(frozen=True)
class Helper:
    name: str
    result: Type
    parameters: tuple[Variable | Pointer, ...]

    def parameter_names(self) -> list[str]:
        return [each.name if isinstance(each, Pointer) else each.text for each in self.parameters]


@dataclass
class Construct:
    """A family's statement. Few uses are allowed, which bounds both the compile time and its nesting in itself."""

    write: Callable[[Statements], list[str]]
    spare_uses: int
    weight: float = 6
    needs_locals: bool = False  # of the function that it was made for


@dataclass(frozen=True)
class Scope:
    window: Array
    records: list[Record] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    pointers: list[Pointer] = field(default_factory=list)
    counters: list[Counters] = field(default_factory=list)
    helpers: list[Helper] = field(default_factory=list)
    constructs: list[Construct] = field(default_factory=list)

    def extended(self, *additions: Variable | Pointer | Counters) -> Scope:
        return replace(
            self,
            variables=self.variables + [each for each in additions if isinstance(each, Variable)],
            pointers=self.pointers + [each for each in additions if isinstance(each, Pointer)],
            counters=self.counters + [each for each in additions if isinstance(each, Counters)],
        )


def contains(outer: Type, wanted: Type) -> bool:
    if outer == wanted:
        return True
    if isinstance(outer, Array):
        return contains(outer.element, wanted)
    # A union may be punned only through itself, so no pointer may point into one.
    return isinstance(outer, Record) and not outer.is_union and any(contains(m.type, wanted) for m in outer.members)
