"""One module for each family, or for a few that are alike. Each defines what it needs, and returns its statement."""

from collections.abc import Callable
from dataclasses import replace

from generator.families import Family
from generator.flow import Flow, Lines
from generator.language import (
    containers,
    error_paths,
    function_pointers,
    global_variables,
    heap,
    hierarchies,
    member_pointers,
    recursion,
    rounding,
    second_file,
    simd,
    std_function,
)
from generator.program import Program
from generator.scope import Construct, Scope
from generator.statements import Statements, Writer

Definer = Callable[[Program, Scope], Writer]

WITHOUT_FUNCTIONS: dict[Family, Definer] = {
    Family.STD_FUNCTION: std_function.define,
    Family.HEAP: heap.define,
    Family.CONTAINERS: containers.define,
    Family.RUNTIME_ARRAYS: heap.define_runtime_arrays,
    Family.GLOBALS: global_variables.define,
    Family.ERROR_PATHS: error_paths.define,
    Family.SIMD: simd.define,
    Family.DOUBLE: rounding.define_double,
    Family.LONG_DOUBLE: rounding.define_long_double,
}
WITH_FUNCTIONS: dict[Family, Definer] = {
    Family.RECURSION: recursion.define,
    Family.FUNCTION_POINTERS: function_pointers.define,
    Family.MEMBER_POINTERS: member_pointers.define,
    Family.VIRTUAL: hierarchies.define,
    Family.SECOND_FILE: second_file.define,
}
# Every use inlines much of the standard library.
SLOW_TO_COMPILE = {Family.CONTAINERS, Family.STD_FUNCTION}


def define_families(program: Program, scope: Scope) -> Scope:
    """A family's functions may use the families before it, so those that write no functions come first."""
    definers = WITHOUT_FUNCTIONS | WITH_FUNCTIONS
    for family in sorted(program.families, key=lambda each: each in WITH_FUNCTIONS):
        write = definers[family](program, scope)
        spare_uses = program.dice.choice([0, 0, 1] if family in SLOW_TO_COMPILE else [1, 1, 2])
        constructs = [*scope.constructs, Construct(write, spare_uses)]
        scope = replace(scope, variables=list(program.globals), constructs=constructs)
    return scope


def use_each_family(statements: Statements) -> Lines:
    """Chance alone would leave some out. Half of the uses are in control flow, which only some threads may enter."""
    dice, expressions = statements.dice, statements.expressions

    def use(construct: Construct) -> Lines:
        pending = [construct.write]

        def leaf() -> Lines:
            return pending.pop()(statements) if pending else statements.trace()

        if dice.chance(0.5):
            return leaf()
        return Flow(dice, leaf, lambda: expressions.condition(0), expressions.number, None, max_loops=1).region(2)

    return [line for construct in statements.scope.constructs for line in use(construct)]
