"""Local variables, and helper functions that take and return values."""

from collections.abc import Sequence

from generator.cxx_types import U32, Array, Type, declaration, random_scalar
from generator.dice import Dice, Feature
from generator.flow import Lines
from generator.scope import Helper, Holder, Pointer, Scope, Variable
from generator.statements import Statements, pointer_declaration

TRACE = Variable("trace", U32)


def uses_windows(dice: Dice) -> bool:
    return dice.has(Feature.POINTERS) or dice.has(Feature.BYTE_COPIES)


def value_type(dice: Dice, scope: Scope) -> Type:
    return dice.choice(scope.records) if scope.records and dice.chance(0.6) else random_scalar(dice)


def local_types(dice: Dice, scope: Scope) -> list[Type]:
    types: list[Type] = [random_scalar(dice) for _ in range(dice.randint(2, 3))]
    types += [Array(record, 2) if dice.chance(0.2) else record for record in scope.records]
    if uses_windows(dice):
        types.append(scope.window)
    elif dice.chance(0.5):
        types.append(Array(random_scalar(dice), dice.randint(2, 7)))
    return types


def declare_locals(statements: Statements, types: list[Type]) -> tuple[Lines, list[Variable]]:
    variables = [Variable(statements.dice.name("v"), type_) for type_ in types]
    return [f"{declaration(v.type, v.text)} = {statements.expressions.value(v.type, 0)};" for v in variables], variables


def random_helper(dice: Dice, outer: Scope) -> Helper:
    values = [Variable(dice.name("a"), value_type(dice, outer)) for _ in range(dice.randint(1, 2))]
    holders = [dice.choice([Holder.PLAIN, Holder.CURSOR])] * dice.has(Feature.POINTERS)
    pointers = [Pointer(dice.name("p"), holder, dice.chance(0.5), lasting=False) for holder in holders]
    return Helper(dice.name("helper"), value_type(dice, outer), (*values, *pointers))


def parameter_list(helper: Helper, window: Array, extra: Sequence[str] = ()) -> str:
    own = (
        pointer_declaration(each, window) if isinstance(each, Pointer) else declaration(each.type, each.text)
        for each in helper.parameters
    )
    return ", ".join(["u32& trace", "u32 zero", *extra, *own])


def helper_function(dice: Dice, outer: Scope) -> tuple[str, Lines, Helper]:
    """The head, the body and how to call it. `outer` has the constant tables, and the helpers that it may call."""
    helper = random_helper(dice, outer)
    statements = Statements(dice, outer.extended(TRACE, *helper.parameters))
    declarations, variables = declare_locals(statements, [outer.window] * uses_windows(dice))
    statements = statements.extended(*variables)

    def result() -> str:
        return f"return {statements.expressions.value(helper.result, 1)};"

    attribute = "[[gnu::noinline]] " * dice.chance(0.3)
    head = f"{attribute}{helper.result} {helper.name}({parameter_list(helper, outer.window)})"
    return head, [*declarations, *statements.region(dice.randint(1, 3), result), result()], helper
