"""`std::function`, with closures that it stores in place or on the heap, and that it copies, moves and swaps."""

from dataclasses import replace

from generator.flow import Lines, braced
from generator.functions import parameter_list, random_helper, value_type
from generator.language.bodies import function_body, observe
from generator.program import Program
from generator.scope import Helper, Scope, Variable
from generator.statements import Statements, Writer


def define(program: Program, _: Scope) -> Writer:
    dice = program.dice

    def assign_closure(statements: Statements, signature: Helper, target: str, shared: Variable) -> Lines:
        constructs = [each for each in statements.scope.constructs if not each.needs_locals]
        outer = replace(
            statements.scope, variables=list(program.globals), pointers=[], counters=[], constructs=constructs
        )
        copies = [Variable(dice.name("c"), value_type(dice, outer)) for _ in range(dice.choice([0, 1, 1, 3]))]
        references = [shared] * dice.chance(0.5)
        captures = [f"{c.text} = {c.type}({statements.expressions.value(c.type, 0)})" for c in copies]
        captures += [f"&{reference.text}" for reference in references]
        head = f"[{', '.join(captures)}]({parameter_list(signature, outer.window)}) mutable -> {signature.result}"
        return braced(f"{target} = {head}", function_body(dice, outer, signature, copies + references), ";")

    def statement(statements: Statements) -> Lines:
        scope, condition = statements.scope, statements.expressions.condition
        signature = random_helper(dice, scope)
        first, second = dice.name("function"), dice.name("function")
        shared = Variable(dice.name("v"), value_type(dice, scope))
        exchanges = [f"{first} = {second};", f"{first}.swap({second});", f"{first} = std::move({second});"]
        return braced(
            "",
            [
                f"{shared.type} {shared.text} = {statements.expressions.value(shared.type, 0)};",
                f"std::function<{signature.result}({parameter_list(signature, scope.window)})> {first}, {second};",
                *assign_closure(statements, signature, first, shared),
                *braced(
                    f"if ({condition(0)} || trace % 2 == 0)", assign_closure(statements, signature, second, shared)
                ),
                f"if ({condition(0)}) {dice.choice(exchanges)}",
                *braced(
                    f"for (u32 turn = 0; turn < {dice.randint(1, 2)} && {first}; ++turn)",
                    statements.call_to(replace(signature, name=first)),
                ),
                observe(shared.text),
            ],
        )

    return statement
