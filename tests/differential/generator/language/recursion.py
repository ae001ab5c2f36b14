"""Direct and mutual recursion. `depth` bounds the stack, and all calls of one descent draw on the same `calls`."""

from dataclasses import replace

from generator.cxx_types import U32, Type, random_scalar
from generator.families import Family
from generator.flow import Lines, braced
from generator.functions import parameter_list, random_helper, value_type
from generator.language.bodies import enter_function, observe, observe_all
from generator.program import Program
from generator.scope import Construct, Helper, Scope, Variable
from generator.statements import Statements, Writer

DEEPEST = 300


class Cycle:
    """Functions of one type, each of which calls the next, and perhaps any other."""

    def __init__(self, program: Program, scope: Scope) -> None:
        self.program, self.scope = program, scope
        self.dice = dice = program.dice
        self.deep = dice.chance(0.3)
        self.signature = random_helper(dice, scope)
        self.referenced = value_type(dice, scope)
        self.names = [dice.name("recurse") for _ in range(dice.choice([1, 1, 2, 2, 3]))]
        self.table = dice.name("cycle") if program.has(Family.FUNCTION_POINTERS) else None
        extra = ["u32 depth", "u32& calls", "const Link* above", f"{self.referenced}& outer"]
        self.parameters = parameter_list(self.signature, scope.window, extra)

    def define(self) -> None:
        for name, following in zip(self.names, self.names[1:] + self.names[:1], strict=True):
            self.program.function(f"{self.signature.result} {name}({self.parameters})", self.body(following))
        if self.table:
            self.program.declarations.append(
                f"inline constexpr decltype(&{self.names[0]}) {self.table}[] = {{{', '.join(self.names)}}};"
            )

    def callee(self, statements: Statements, name: str) -> Helper:
        if self.table and self.dice.chance(0.4):
            name = f"{self.table}[{statements.places.index(len(self.names))}]"
        return replace(self.signature, name=name)

    def body(self, following: str) -> Lines:
        dice = self.dice
        tail = dice.chance(0.3)
        types: list[Type] = [self.referenced, *(random_scalar(dice) for _ in range(dice.choice([0, 1, 2, 3, 7])))]
        given = [Variable("outer", self.referenced), Variable("depth", U32, writable=False)]
        lines, variables, statements = enter_function(dice, self.scope, self.signature, given, types)
        expressions = statements.expressions

        def result() -> str:
            return f"return {expressions.value(self.signature.result, 0)};"

        def descend(inner: Statements, name: str) -> Lines:
            extra = ["depth - 1", "calls", "&link", dice.choice([variables[0].text, "outer"])]
            return inner.call_to(self.callee(inner, name), extra)

        lines += [f"u32 mark = {expressions.number()};", "const Link link = {above, &mark};"]
        lines += braced("if (depth == 0 || !spend(calls))", [observe("touch_callers(&link)"), result()])
        live = [*variables, Variable("mark", U32)]
        if self.program.has(Family.LONG_DOUBLE):
            lines.append(f"const long double third = static_cast<long double>({expressions.number()}) / 3;")
        lines += statements.assign(statements.places.part_of(given[0]))

        anywhere = Construct(
            lambda inner: descend(inner, dice.choice(self.names)), dice.randint(0, 2), weight=25, needs_locals=True
        )
        recursing = Statements(dice, replace(statements.scope, constructs=[*self.scope.constructs, anywhere]))
        # An early return at each level would end nearly every deep descent.
        lines += recursing.region(dice.randint(1, 4 - len(self.names)), None if self.deep else result, max_loops=1)
        lines += [] if tail else descend(statements, following)
        lines += observe_all(live) + [observe("third")] * self.program.has(Family.LONG_DOUBLE)
        if not tail:
            return [*lines, result()]
        call = statements.call_text(self.callee(statements, following), ["depth - 1", "calls", "above", "outer"])
        return [*lines, f"return {call};"]

    def statement(self, statements: Statements) -> Lines:
        dice, number = self.dice, statements.expressions.number
        depth, calls, local = dice.name("depth"), dice.name("calls"), dice.name("v")
        levels = f"{number()} % 5 + 1"
        if self.deep:
            levels = f"trace % 7 == 0 ? {DEEPEST} - {number()} % 200 : {levels}"
        return braced(
            "",
            [
                f"const u32 {depth} = {levels};",
                f"u32 {calls} = {depth} + {dice.randint(2, 12)};",
                f"{self.referenced} {local} = {statements.expressions.value(self.referenced, 0)};",
                *statements.call_to(self.callee(statements, self.names[0]), [depth, calls, "nullptr", local]),
                observe(local),
                observe(calls),
            ],
        )


def define(program: Program, scope: Scope) -> Writer:
    cycle = Cycle(program, scope)
    cycle.define()
    return cycle.statement
