"""Random code inside the blocks and functions that the families write."""

from dataclasses import replace

from generator.cxx_types import Type, digest
from generator.dice import Dice
from generator.flow import Lines
from generator.functions import TRACE, declare_locals, uses_windows
from generator.scope import Helper, Scope, Variable
from generator.statements import Statements


def observe(value: str) -> str:
    return f"trace = trace * 7 + folded(digest({value}));"


def observe_all(variables: list[Variable]) -> Lines:
    return [f"trace = trace * 7 + folded({digest(v.type, v.text)});" for v in variables]


def in_kernel(statements: Statements) -> bool:
    """Says whether `in` and `arguments` are in scope."""
    return any(variable.text == "in.seeds" for variable in statements.scope.variables)


def while_alive(statements: Statements, variable: Variable) -> Lines:
    """Code for a variable that dies with the enclosing block. Outer pointers are hidden, as they would outlive it."""
    scope = replace(statements.scope, pointers=[]).extended(replace(variable, lasting=False))
    pointers, inner = Statements(statements.dice, scope).declare_pointers(statements.dice.chance(0.5), lasting=False)
    return [*pointers, *inner.assign(inner.places.part_of(variable)), *inner.region(1, None, max_loops=1)]


def enter_function(
    dice: Dice, outer: Scope, helper: Helper, given: list[Variable], types: list[Type]
) -> tuple[Lines, list[Variable], Statements]:
    """The declarations of locals with these types, the locals, and the statements that may follow them."""
    statements = Statements(dice, outer.extended(TRACE, *helper.parameters, *given))
    declarations, variables = declare_locals(statements, types)
    window_declarations, windows = declare_locals(statements, [outer.window] * uses_windows(dice))
    return declarations + window_declarations, variables, statements.extended(*variables, *windows)


def function_body(dice: Dice, outer: Scope, helper: Helper, given: list[Variable]) -> Lines:
    """A short body that differs from every other, and whose result depends on what it is `given`."""
    declarations, _, statements = enter_function(dice, outer, helper, given, [])
    return [
        *declarations,
        f"trace = trace * 3 + {dice.getrandbits(20)};",
        *(statements.region(1, None, max_loops=1) if dice.chance(0.6) else []),
        *observe_all(given),
        f"return {statements.expressions.value(helper.result, 0)};",
    ]
