"""Standard containers and smart pointers. Nothing depends on a capacity, or on the state of an object moved from."""

from generator.cxx_types import U8, U32, Array, random_int
from generator.families import Family
from generator.flow import Lines, braced
from generator.language.bodies import observe, observe_all, while_alive
from generator.language.heap import new_box
from generator.program import Program
from generator.scope import Scope, Variable
from generator.statements import Statements, Writer


def some_of(statements: Statements, operations: Lines) -> Lines:
    dice = statements.dice
    chosen = dice.sample(operations, dice.randint(1, 2))
    return [f"if ({statements.expressions.condition(0)}) {each}" if dice.chance(0.5) else each for each in chosen]


def repeat(statements: Statements, most: int) -> str:
    """The head of a loop that runs at least three times."""
    return f"for (u32 left = 3 + {statements.expressions.number()} % {most - 2}; left != 0; --left)"


def vector(statements: Statements, may_recurse: bool) -> Lines:
    dice, number = statements.dice, statements.expressions.number
    element, name = random_int(dice), dice.name("vector")
    value, position = statements.expressions.value(element, 0), f"{name}.begin() + {number()} % {name}.size()"
    operations = [
        f"{name}.insert({position}, {value});",
        f"{name}.erase({position});",
        f"{name}.resize(2 + {number()} % 20);",
        f"{name}.shrink_to_fit();",
        f"{name} = std::vector<{element}>({name}.rbegin(), {name}.rend());",
        f"{name}.at({number()} % {name}.size()) = {value};",
        *[f"std::sort({name}.begin(), {name}.end());"] * may_recurse,
    ]
    return [
        f"std::vector<{element}> {name};",
        f"{repeat(statements, 24)} {name}.push_back({element}({number()} + left * 0x9e3779b1));",
        *some_of(statements, operations),
        *while_alive(statements, Variable(name, Array(element, 2))),
        f"for (const {element} each : {name}) {observe('each')}",
    ]


def string(statements: Statements) -> Lines:
    """Its length falls on both sides of what fits into the object itself."""
    dice, number = statements.dice, statements.expressions.number
    name = dice.name("text")
    literal = '"' + "".join(dice.choices("abcd", k=dice.choice([1, 2, 9, 25]))) + '"'
    position = f"{number()} % {name}.size()"
    operations = [
        f"{name} += {literal};",
        f"{name} += std::to_string({number()});",
        f"{name}.insert({position}, {literal});",
        f"{name}.erase({position}, 1);",
        f"{name} = {name}.substr({position}) + {literal} + 'e';",
        observe(f"{name}.find({literal})"),
        observe(f"{name} < {literal}"),
    ]
    return [
        f"std::string {name};",
        f"{repeat(statements, 30)} {name}.push_back(char('a' + ({number()} + left * left) % 4));",
        *some_of(statements, operations),
        f"for (const char each : {name}) {observe('u8(each)')}",
    ]


def ordered_map(statements: Statements) -> Lines:
    dice, number = statements.dice, statements.expressions.number
    name, key = dice.name("map"), dice.choice([U8, U32])
    operations = [
        f"{name}.erase({key}({number()} % 16));",
        f"{name}.erase({name}.begin());",
        observe(f"{name}.count({key}({number()} % 16))"),
        observe(f"{name}.empty() ? 0 : {name}.rbegin()->second"),
    ]
    return [
        f"std::map<{key}, u32> {name};",
        f"{repeat(statements, 12)} {name}[{key}(({number()} + left * {dice.choice([1, 3, 7])}) % 16)] += left;",
        *some_of(statements, operations),
        f"for (const auto& [key, value] : {name}) {observe('key + value * 16')}",
    ]


def unique_pointer(statements: Statements) -> Lines:
    first, second = statements.dice.name("owner"), statements.dice.name("owner")
    box, make, contents = new_box(statements, first)
    return [
        f"std::unique_ptr<{box}> {first}({make}), {second} = std::make_unique<{box}>();",
        *some_of(statements, [f"{first}.swap({second});", f"*{second} = *{first};"]),
        f"if ({statements.expressions.condition(0)}) {first} = std::move({second});",
        *while_alive(statements, contents),
        *observe_all([contents]),
    ]


def define(program: Program, _: Scope) -> Writer:
    def statement(statements: Statements) -> Lines:
        lines = program.dice.one_of(
            (3, lambda: vector(statements, program.has(Family.RECURSION))),
            (2, lambda: string(statements)),
            (1.5, lambda: ordered_map(statements)),
            (1.5, lambda: unique_pointer(statements)),
        )
        return braced("", lines)

    return statement
