"""What surrounds a kernel's body: declarations, the functions of its one or two files, and the host's preparations."""

from collections.abc import Callable
from dataclasses import dataclass, field

from generator.dice import Dice
from generator.families import Family
from generator.flow import Lines, braced
from generator.scope import Variable
from generator.statements import Statements


@dataclass
class Program:
    dice: Dice
    families: list[Family]
    declarations: Lines = field(default_factory=list)  # which both files see
    first_file: Lines = field(default_factory=list)  # which has the kernel
    second_file: Lines = field(default_factory=list)
    globals: list[Variable] = field(default_factory=list)
    kernel_locals: list[Callable[[Statements], tuple[Lines, Variable]]] = field(default_factory=list)
    input_members: Lines = field(default_factory=list)
    preparation: Lines = field(default_factory=list)  # runs before each launch, with `launch`, `in` and `arguments`
    launches: int = 1

    def has(self, family: Family) -> bool:
        return family in self.families

    def any_file(self) -> Lines:
        return self.second_file if self.has(Family.SECOND_FILE) and self.dice.chance(0.5) else self.first_file

    def function(self, head: str, body: Lines, file: Lines | None = None) -> None:
        self.declarations.append(f"{head};")
        (self.any_file() if file is None else file).extend(braced(head, body))

    def method(self, head: str, body: Lines) -> None:
        self.any_file().extend(braced(head, body))
