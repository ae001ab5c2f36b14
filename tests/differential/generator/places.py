"""Lvalues and pointers. Every index is within bounds, and every pointer is to the start of a window."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from generator.cxx_types import WINDOW, Array, Record, Type
from generator.dice import Dice
from generator.scope import Holder, Scope, Variable, contains


@dataclass
class Places:
    dice: Dice
    scope: Scope
    number: Callable[[], str]  # a simple u32 expression

    def index(self, length: int) -> str:
        if self.dice.chance(0.3) or length == 1:
            return str(self.dice.randrange(length))
        return f"({self.number()} % {length})"

    def variables(self, writable: bool, lasting: bool = False) -> list[Variable]:
        return [v for v in self.scope.variables if v.writable >= writable and v.lasting >= lasting]

    def part_of(self, whole: Variable, wanted: Type | None = None) -> Variable:
        """The part of a variable that has the wanted type, or else any scalar in it."""
        while whole.type != wanted:
            if isinstance(whole.type, Array):
                whole = replace(whole, text=f"{whole.text}[{self.index(whole.type.length)}]", type=whole.type.element)
            elif isinstance(whole.type, Record):
                member = self.dice.choice([m for m in whole.type.members if not wanted or contains(m.type, wanted)])
                whole = replace(
                    whole, text=f"{whole.text}.{member.name}", type=member.type, bit_field=bool(member.width)
                )
            else:
                break
        return whole

    def scalar(self, writable: bool) -> Variable:
        if any(p.writable >= writable for p in self.scope.pointers) and self.dice.chance(0.3):
            return Variable(self.pointee(writable), self.scope.window.element)
        return self.part_of(self.dice.choice(self.variables(writable)))

    def holders_of(self, wanted: Type, writable: bool, lasting: bool = False) -> list[Variable]:
        return [v for v in self.variables(writable, lasting) if contains(v.type, wanted)]

    def pointee(self, writable: bool) -> str:
        cursors = [p for p in self.scope.pointers if p.holder == Holder.CURSOR and p.writable >= writable]
        if cursors and self.dice.chance(0.5):
            return f"(*{self.dice.choice(cursors).name}.at)"
        return f"{self.window(writable, named=False)}[{self.index(WINDOW)}]"

    def window(self, writable: bool, lasting: bool = False, named: bool = True) -> str:
        """Prefers an array's own name if `named`, and otherwise a pointer variable."""
        pointers = [p for p in self.scope.pointers if p.writable >= writable and p.lasting >= lasting]
        if pointers and self.dice.chance(0.3 if named else 0.9):
            pointer = self.dice.choice(pointers)
            if pointer.holder == Holder.PAIR:
                return f"{pointer.name}[{self.index(2)}]"
            return f"{pointer.name}.base" if pointer.holder == Holder.CURSOR else pointer.name
        holders = self.holders_of(self.scope.window, writable, lasting)
        return self.part_of(self.dice.choice(holders), self.scope.window).text

    def selected_window(self, writable: bool, lasting: bool = False) -> str:
        first = self.window(writable, lasting)
        if self.dice.chance(0.5):
            return first
        return f"({self.number()} & {1 << self.dice.randrange(3)} ? {first} : {self.window(writable, lasting)})"
