"""A call into another file and back, and symbols that the linker's rules must keep apart or choose between.

With this family, any function or global of the others may also be defined in the second file.
"""

from dataclasses import replace

from generator.flow import Lines
from generator.functions import parameter_list, random_helper
from generator.language.bodies import function_body, observe
from generator.program import Program
from generator.scope import Scope
from generator.statements import Statements, Writer


def define(program: Program, scope: Scope) -> Writer:
    dice = program.dice
    files = [program.first_file, program.second_file]
    for file in files:
        file.append(f"static u32 internal(u32 value) {{ return value * 3 + {dice.getrandbits(16)}; }}")
    program.declarations.append("u32 replaceable(u32 value);")
    for file, attribute in zip(dice.sample(files, 2), ["[[gnu::weak]] ", ""], strict=True):
        file.append(f"{attribute}u32 replaceable(u32 value) {{ return value ^ {dice.getrandbits(16)}; }}")
    program.function("u32 in_first_file(u32 value)", ["return internal(value);"], program.first_file)

    signature = replace(random_helper(dice, scope), name="in_second_file")
    body = [observe("internal(trace) + in_first_file(trace)"), *function_body(dice, scope, signature, [])]
    head = f"{signature.result} {signature.name}({parameter_list(signature, scope.window)})"
    program.function(head, body, program.second_file)

    def statement(statements: Statements) -> Lines:
        return statements.call_to(signature) + [observe("replaceable(trace)")] * dice.chance(0.5)

    return statement
