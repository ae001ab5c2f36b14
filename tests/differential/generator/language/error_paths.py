"""Error paths that no thread takes, though no compiler can tell, since `zero` is an argument."""

from generator.cxx_types import U32
from generator.flow import Lines, braced
from generator.program import Program
from generator.scope import Scope
from generator.statements import Statements, Writer


def endings(value: str) -> list[Lines]:
    return [
        [f'std::fprintf(stderr, "bad value %u at %s:%d\\n", {value}, __FILE__, __LINE__);', "std::exit(3);"],
        [f'std::cerr << "bad value " << {value} << std::endl;', "std::abort();"],
        [
            "std::ostringstream message;",
            f'message << "bad value " << std::hex << {value};',
            "throw std::runtime_error(message.str());",
        ],
        [f'throw std::out_of_range("bad value " + std::to_string({value}));'],
        [f'for (u32 i = 0; i < {value} % 4; ++i) std::fputs("bad value\\n", stderr);', "std::terminate();"],
        [f"throw {value};"],
    ]


def define(program: Program, _: Scope) -> Writer:
    dice = program.dice
    program.function("[[noreturn]] void give_up(u32 value)", dice.choice(endings("value")))
    check = [*braced("if ((value & zero) != 0)", dice.choice(endings("value"))), "return value * 3;"]
    program.function("u32 validated(u32 value, u32 zero)", check)

    def statement(statements: Statements) -> Lines:
        value, number = statements.expressions.integer(U32, 1), statements.expressions.number
        never = f"if (((trace ^ {value}) & zero) != 0)"
        return dice.one_of(
            (3, lambda: braced(never, dice.choice(endings(number())))),
            (1, lambda: [f"{never} give_up({number()});"]),
            (1, lambda: [f"trace += validated({value}, zero);"]),
        )

    return statement
