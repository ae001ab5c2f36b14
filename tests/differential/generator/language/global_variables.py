"""Globals and local statics that kernels only read. They join the scope, so that any expression may use them."""

from generator.cxx_types import Array, Type, constant, declaration, random_scalar
from generator.flow import Lines
from generator.functions import value_type
from generator.language.bodies import observe
from generator.program import Program
from generator.scope import Scope, Variable
from generator.statements import Statements, Writer

LAUNCHES = 3


def changing(program: Program, type_: Type) -> str:
    """The first launch sees the initialiser, and the host may assign before each of the others."""
    dice, name = program.dice, program.dice.name("global")
    initial = constant(dice, type_)
    if dice.chance(0.3):
        holder = dice.name("Settings")
        program.declarations.append(f"struct {holder} {{ static {declaration(type_, name)}; }};")
        name = f"{holder}::{name}"
    else:
        program.declarations.append(f"extern {declaration(type_, name)};")
    program.any_file().append(f"{declaration(type_, name)} = {initial};")
    values = dice.name("values")
    later = [constant(dice, type_) for _ in range(LAUNCHES - 1)]
    if dice.chance(0.3):
        later[-1] = later[0]
    # Every device, and the host, starts again from the first launch.
    program.preparation += [
        f"static constexpr {declaration(Array(type_, LAUNCHES), values)} = {{{', '.join([initial, *later])}}};",
        f"std::memcpy(&{name}, &{values}[launch], sizeof {name});",
    ]
    program.launches = LAUNCHES
    return name


def computed_box(program: Program, type_: Type) -> tuple[str, str]:
    box = f"Box<{declaration(type_).strip()}>"
    return box, f"at_run_time({box}{{{constant(program.dice, type_)}}})"


def initialised_at_start(program: Program, type_: Type) -> str:
    name, (box, value) = program.dice.name("global"), computed_box(program, type_)
    if program.dice.chance(0.5):
        program.declarations.append(f"inline const {box} {name} = {value};")
    else:
        program.declarations.append(f"extern const {box} {name};")
        program.any_file().append(f"const {box} {name} = {value};")
    return f"{name}.value"


def local_static(program: Program, type_: Type) -> str:
    name, (box, value) = program.dice.name("instance"), computed_box(program, type_)
    qualifier = "const " * program.dice.chance(0.7)
    program.function(f"const {box}& {name}()", [f"static {qualifier}{box} object = {value};", "return object;"])
    return f"{name}().value"


def define(program: Program, scope: Scope) -> Writer:
    dice = program.dice
    variables = []
    for make in dice.sample([changing, changing, initialised_at_start, local_static], dice.randint(2, 3)):
        types = [value_type(dice, scope), Array(random_scalar(dice), dice.choice([2, 5, 40])), scope.window]
        type_ = dice.choices(types, [3, 1, 1])[0]
        variables.append(Variable(make(program, type_), type_, writable=False))
    program.globals += variables

    def statement(statements: Statements) -> Lines:
        return [observe(statements.places.part_of(variable).text) for variable in variables]

    return statement
