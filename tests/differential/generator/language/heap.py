"""Memory whose size or lifetime is known only at run time: `new`, `malloc`, run-time-sized arrays and `alloca`."""

from collections.abc import Callable

from generator.cxx_types import WINDOW, Array, Type, declaration, random_int
from generator.flow import Lines, braced
from generator.functions import value_type
from generator.language.bodies import observe, observe_all, while_alive
from generator.program import Program
from generator.scope import Scope, Variable
from generator.statements import Statements, Writer

# From an element type, an array's name and the name of its length, to the lines that make it and that release it.
Allocation = Callable[[Type, str, str], tuple[Lines, Lines]]


def array_statement(statements: Statements, allocate: Allocation, spread: int) -> Lines:
    """Other statements use the first elements, which always exist."""
    dice, window = statements.dice, statements.scope.window
    element, least = (window.element, WINDOW) if dice.chance(0.5) else (random_int(dice), dice.randint(1, 4))
    name, length = dice.name("array"), dice.name("length")
    make, release = allocate(element, name, length)
    each = f"for (u32 i = 0; i < {length}; ++i)"
    return braced(
        "",
        [
            f"u32 {length} = {least} + {statements.expressions.number()} % {spread};",
            *make,
            f"{each} {name}[i] = {element}({statements.expressions.number()} + i * 0x01234567);",
            *while_alive(statements, Variable(name, Array(element, least))),
            f"{each} {observe(f'{name}[i]')}",
            *release,
        ],
    )


def with_new(element: Type, name: str, length: str) -> tuple[Lines, Lines]:
    return [f"{element}* {name} = new {element}[{length}];"], [f"delete[] {name};"]


def with_calloc(element: Type, name: str, length: str) -> tuple[Lines, Lines]:
    make = f"auto* {name} = static_cast<{element}*>(std::calloc({length}, sizeof({element})));"
    return [make, observe(f"{name}[{length} - 1]")], [f"std::free({name});"]


def with_realloc(element: Type, name: str, length: str) -> tuple[Lines, Lines]:
    return [f"auto* {name} = static_cast<{element}*>(std::malloc({length} * sizeof({element})));"], [
        f"const u32 resized = 1 + trace % ({length} * 4);",
        f"{name} = static_cast<{element}*>(std::realloc({name}, resized * sizeof({element})));",
        observe(f"{name}[least(resized, {length}) - 1]"),
        f"std::free({name});",
    ]


def as_local(element: Type, name: str, length: str) -> tuple[Lines, Lines]:
    return [f"{element} {name}[{length}];"], [observe(f"sizeof {name}")]


def with_alloca(element: Type, name: str, length: str) -> tuple[Lines, Lines]:
    return [f"auto* {name} = static_cast<{element}*>(__builtin_alloca({length} * sizeof({element})));"], []


def new_box(statements: Statements, name: str) -> tuple[str, str, Variable]:
    """A box's type, the expression that makes one, and its contents once `name` points to it."""
    dice, scope = statements.dice, statements.scope
    type_ = scope.window if dice.chance(0.4) else value_type(dice, scope)
    box = f"Box<{declaration(type_).strip()}>"
    return box, f"new {box}{{{statements.expressions.value(type_, 0)}}}", Variable(f"{name}->value", type_)


def single_object(statements: Statements) -> Lines:
    name = statements.dice.name("box")
    _, make, contents = new_box(statements, name)
    uses = [*while_alive(statements, contents), *observe_all([contents])]
    return braced("", [f"auto* {name} = {make};", *uses, f"delete {name};"])


def linked_list(statements: Statements) -> Lines:
    dice, expressions = statements.dice, statements.expressions
    type_, head = value_type(dice, statements.scope), dice.name("head")
    push = [f"{head} = new Node<{type_}>{{{head}, {expressions.value(type_, 0)}}};", "trace += left;"]
    pop = [observe(f"{head}->value"), f"delete std::exchange({head}, {head}->next);"]
    return braced(
        "",
        [
            f"Node<{type_}>* {head} = nullptr;",
            *braced(f"for (u32 left = {expressions.number()} % 7; left != 0; --left)", push),
            *statements.any(),
            *braced(f"while ({head} != nullptr)", pop),
        ],
    )


def owned_by_kernel(statements: Statements) -> tuple[Lines, Variable]:
    """Lives across barriers, and is freed at every return."""
    name = statements.dice.name("owner")
    box, make, contents = new_box(statements, name)
    return [f"const std::unique_ptr<{box}> {name}({make});"], contents


def define(program: Program, _: Scope) -> Writer:
    dice = program.dice
    if dice.chance(0.4):
        program.kernel_locals.append(owned_by_kernel)

    def array(statements: Statements) -> Lines:
        allocate = dice.choice([with_new, with_calloc, with_realloc, with_realloc])
        return array_statement(statements, allocate, dice.choice([5, 20, 70]))

    return lambda statements: dice.choice([array, array, single_object, linked_list])(statements)


def define_runtime_arrays(program: Program, _: Scope) -> Writer:
    dice = program.dice
    return lambda statements: array_statement(statements, dice.choice([as_local, as_local, with_alloca]), 12)
