"""Function pointers that are chosen, looked up, passed, returned and compared, or that the host made."""

from dataclasses import replace

from generator.flow import Lines, braced
from generator.functions import parameter_list, random_helper
from generator.language.bodies import function_body, in_kernel, observe
from generator.program import Program
from generator.scope import Scope
from generator.statements import Statements, Writer


def define(program: Program, scope: Scope) -> Writer:
    dice = program.dice
    signature = random_helper(dice, scope)
    parameters = parameter_list(signature, scope.window)
    names = [dice.name("target") for _ in range(3)]
    for name in names:
        program.function(f"{signature.result} {name}({parameters})", function_body(dice, scope, signature, []))
    # Only the host takes the address of the last one.
    first, second, _ = names
    table = [first, second, *dice.choices([first, second], k=dice.randint(0, 3))]
    program.declarations += [
        f"using Callback = {signature.result} (*)({parameters});",
        f"inline constexpr Callback callbacks[] = {{{', '.join(table)}}};",
    ]
    forwarded = ", ".join(["trace", "zero", *signature.parameter_names()])
    program.function(
        f"{signature.result} call_back({parameter_list(signature, scope.window, ['Callback callback'])})",
        [f"return callback({forwarded});"],
    )
    program.function("Callback callback_for(u32 key)", [f"return key % 3 == 0 ? {first} : {second};"])
    program.input_members.append("Callback callbacks[3];")
    program.preparation += [f"in.callbacks[({i} + launch) % 3] = {name};" for i, name in enumerate(names)]
    program.preparation.append(f"arguments.callback = reinterpret_cast<void (*)()>({dice.choice(names)});")

    def pointer(statements: Statements) -> str:
        index, from_host = statements.places.index, in_kernel(statements)
        return dice.one_of(
            (2, lambda: f"({statements.expressions.condition(0)} ? {first} : {second})"),
            (2, lambda: f"callbacks[{index(len(table))}]"),
            (1, lambda: f"callback_for({statements.expressions.number()})"),
            (2 * from_host, lambda: f"in.callbacks[{index(3)}]"),
            (2 * from_host, lambda: "reinterpret_cast<Callback>(arguments.callback)"),
        )

    def statement(statements: Statements) -> Lines:
        name, condition = dice.name("callback"), statements.expressions.condition
        lines = [f"Callback {name} = {pointer(statements)};"]
        if dice.chance(0.5):
            lines.append(f"if ({condition(0)}) {name} = {dice.choice(['nullptr', pointer(statements)])};")
        if dice.chance(0.4):
            call = statements.call_to(replace(signature, name="call_back"), [name])
        else:
            call = statements.call_to(replace(signature, name=name))
        lines += braced(f"if ({name} != nullptr)", call)
        return braced("", lines + [observe(f"{name} == {pointer(statements)}")] * dice.chance(0.4))

    return statement
