"""Pointers to the data and the methods of a class with two bases, so that some of them adjust `this`."""

from dataclasses import replace

from generator.cxx_types import constant
from generator.families import Family
from generator.flow import Lines, braced
from generator.functions import parameter_list, random_helper, value_type
from generator.language.bodies import function_body, in_kernel, observe
from generator.program import Program
from generator.scope import Scope, Variable
from generator.statements import Statements, Writer

CLASSES = {"Front": "", "Back": "", "Whole": " : Front, Back"}


def define(program: Program, scope: Scope) -> Writer:
    dice = program.dice
    signature, type_ = random_helper(dice, scope), value_type(dice, scope)
    parameters = parameter_list(signature, scope.window)
    fields, methods = [dice.name("m") for _ in CLASSES], [dice.name("method") for _ in CLASSES]
    for (name, bases), field, method in zip(CLASSES.items(), fields, methods, strict=True):
        virtual = "virtual " * (program.has(Family.VIRTUAL) and dice.chance(0.6))
        members = [
            f"{type_} {field} = {constant(dice, type_)};",
            f"{virtual}{signature.result} {method}({parameters});",
        ]
        program.declarations += braced(f"struct {name}{bases}", members, ";")
        body = function_body(dice, scope, signature, [Variable(field, type_)])
        program.method(f"{signature.result} {name}::{method}({parameters})", body)
    program.declarations += [
        f"using DataPointer = {type_} Whole::*;",
        f"using MethodPointer = {signature.result} (Whole::*)({parameters});",
        f"inline constexpr DataPointer data_pointers[] = {{{', '.join(f'&Whole::{f}' for f in fields)}}};",
        f"inline constexpr MethodPointer method_pointers[] = {{{', '.join(f'&Whole::{m}' for m in methods)}}};",
    ]
    program.input_members += ["DataPointer data_pointer;", "MethodPointer method_pointer;"]
    program.preparation += [
        f"in.data_pointer = &Whole::{dice.choice(fields)};",
        f"in.method_pointer = &Whole::{dice.choice(methods)};",
    ]

    def pointer(statements: Statements, kind: str, members: list[str]) -> str:
        first, second = (f"{kind.title()}Pointer(&Whole::{member})" for member in dice.sample(members, 2))
        return dice.one_of(
            (2, lambda: f"({statements.expressions.condition(0)} ? {first} : {second})"),
            (2, lambda: f"{kind}_pointers[{statements.places.index(len(members))}]"),
            (in_kernel(statements), lambda: f"in.{kind}_pointer"),
        )

    def statement(statements: Statements) -> Lines:
        whole, method = dice.name("whole"), dice.name("method")
        return braced(
            "",
            [
                f"Whole {whole};",
                f"{whole}.*{pointer(statements, 'data', fields)} = {statements.expressions.value(type_, 0)};",
                f"const MethodPointer {method} = {pointer(statements, 'method', methods)};",
                *statements.call_to(replace(signature, name=f"({whole}.*{method})")),
                observe(f"{whole}.*{pointer(statements, 'data', fields)}"),
                *[observe(f"{method} == &Whole::{dice.choice(methods)}")] * dice.chance(0.4),
            ],
        )

    return statement
