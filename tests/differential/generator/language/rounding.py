"""`double` and `long double` arithmetic that rounds, in the operations for which IEEE 754 allows only one result.

Operands lie between 2^-32 and 2^32, so no `double` becomes denormal. The values stay inside one statement, since every
other floating-point variable holds a small whole number.
"""

from dataclasses import dataclass

from generator.cxx_types import U64, Int
from generator.expressions import COMPARISONS
from generator.flow import Lines, braced
from generator.language.bodies import observe
from generator.program import Program
from generator.scope import Scope
from generator.statements import Statements, Writer


@dataclass
class Arithmetic:
    statements: Statements
    type: str
    suffix: str  # of its literals and builtins

    def operand(self) -> str:
        dice, integer = self.statements.dice, self.statements.expressions.integer
        return dice.one_of(
            (4, lambda: f"moderate<{self.type}>({integer(U64, 0)} + trace)"),
            (1, lambda: f"static_cast<{self.type}>({integer(Int(dice.choice([32, 64]), dice.chance(0.5)), 0)} | 1)"),
            (1, lambda: f"{dice.uniform(0.01, 100):.21f}{self.suffix}"),
        )

    def expression(self, depth: int) -> str:
        if depth == 0:
            return self.operand()
        dice = self.statements.dice
        left = self.expression(depth - 1)

        def right() -> str:
            return self.expression(dice.randrange(depth))

        def builtin(name: str, *arguments: str) -> str:
            return f"__builtin_{name}{self.suffix}({', '.join(arguments)})"

        return dice.one_of(
            (4, lambda: f"({left} {dice.choice('+-')} {right()})"),
            (3, lambda: f"uncontracted({left} * {right()}, zero)"),
            (2, lambda: f"uncontracted({left} / {self.operand()}, zero)"),
            (1, lambda: builtin("sqrt", builtin("fabs", left))),
            (1, lambda: builtin("fma", left, right(), self.operand())),
            (1, lambda: builtin(dice.choice(["floor", "ceil", "trunc", "rint", "round"]), left)),
            (0.5, lambda: builtin("copysign", left, right())),
            # Through the denormal numbers, which only software must keep.
            (bool(self.suffix), lambda: f"uncontracted({left} * 0x1p-16400L * 0x1p16380L, zero)"),
        )

    def statement(self) -> Lines:
        dice = self.statements.dice
        name = dice.name("real")
        lines = [f"{self.type} {name} = {self.expression(dice.randint(1, 2))};"]
        if dice.chance(0.4):
            loop = f"for (u32 left = {self.statements.expressions.number()} % 4; left != 0; --left)"
            lines.append(f"{loop} {name} {dice.choice(['+=', '-='])} {self.expression(1)};")
        views = [
            f"{name} {dice.choice(COMPARISONS)} {self.operand()}",
            f"__builtin_fabs{self.suffix}({name}) < 0x1p62 ? i64({name}) : 0",
            f"static_cast<{'double' if self.suffix else 'float'}>({self.operand()})",
        ]
        return braced("", [*lines, observe(name), observe(dice.choice(views))])


def define_double(_program: Program, _scope: Scope) -> Writer:
    return lambda statements: Arithmetic(statements, "double", "").statement()


def define_long_double(_program: Program, _scope: Scope) -> Writer:
    return lambda statements: Arithmetic(statements, "long double", "l").statement()
