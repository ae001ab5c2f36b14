"""Memory that a group shares, and the code that all its threads go through together.

A barrier ends each phase. Within one, every shared array is used in a single way that cannot race:
each thread has one element to itself, or all threads only read, or all apply one atomic operation.
"""

from collections.abc import Callable
from dataclasses import dataclass

from generator.cxx_types import U32, Array, Int, Type, declaration, random_int
from generator.dice import Dice, Feature
from generator.flow import Flow, Lines, braced
from generator.scope import Counters, Scope, Variable
from generator.statements import Statements

ATOMIC_OPERATIONS = ["add", "sub", "min", "max", "and", "or", "xor"]
# The same in all threads of a group, and never assigned in a phase.
UNIFORM = Variable("uniform", U32, writable=False)


@dataclass(frozen=True)
class GroupArray:
    """Has one element for each thread of a group."""

    text: str
    element: Type
    threads: int
    in_shared_memory: bool
    atomic: bool = False

    def whole(self) -> Variable:
        return Variable(self.text, Array(self.element, self.threads), writable=False, lasting=False)

    def own_element(self, dice: Dice) -> Variable:
        index = dice.choice(["rank", f"{self.threads - 1} - rank", f"(rank + {dice.randint(1, 9)}) % {self.threads}"])
        return Variable(f"{self.text}[{index}]", self.element, lasting=False)

    def declare(self, tag: int) -> str:
        return f"auto& {self.text} = shared<{declaration(self.whole().type)}, {tag}>();"


def initialise(array: GroupArray, statements: Statements) -> Lines:
    element = array.element
    if isinstance(element, Array):
        value = f"{element.element}({statements.expressions.number()} + i * 0x01234567)"
        return [f"for (u32 i = 0; i < {element.length}; ++i) {array.text}[rank][i] = {value};"]
    return [f"{array.text}[rank] = {statements.expressions.value(element, 0)};"]


@dataclass
class Phases:
    dice: Dice
    scope: Scope
    arrays: list[GroupArray]

    def region(self, early_return: Callable[[], str]) -> Lines:
        flow = Flow(self.dice, self.step, self.condition, self.number, early_return, max_loops=2)
        return flow.region(self.dice.randint(2, 3))

    def number(self) -> str:
        sources = [f"(uniform >> {self.dice.randrange(8)})", f"(group + arguments.words[{self.dice.randrange(8)}])"]
        return self.dice.choice(sources)

    def condition(self) -> str:
        return f"{self.number()} % 3 {self.dice.choice(['==', '!=', '!='])} 0"

    def step(self) -> Lines:
        advance = [f"uniform = uniform * 5 + {self.dice.randrange(99)};"] * self.dice.chance(0.4)
        collective = self.dice.has(Feature.COLLECTIVES)
        return advance + self.dice.one_of((4, self.phase), (0.7, self.broadcast), (2.5 * collective, self.collective))

    def use(self, array: GroupArray) -> Variable | Counters:
        if array.atomic and self.dice.chance(0.7):
            assert isinstance(array.element, Int)
            return Counters(array.text, array.element, min(array.threads, 3), self.dice.choice(ATOMIC_OPERATIONS))
        return array.own_element(self.dice) if self.dice.chance(0.6) else array.whole()

    def phase(self) -> Lines:
        dice = self.dice
        uses = [self.use(array) for array in self.arrays]
        pointers, statements = Statements(dice, self.scope.extended(*uses)).declare_pointers(1, lasting=False)
        # Chance alone would seldom pick the shared arrays among all the variables.
        use = dice.choice(uses)
        if isinstance(use, Counters):
            access = statements.atomic()
        elif use.writable:
            access = statements.assign(statements.places.part_of(use))
        else:
            access = [f"trace = trace * 3 + u32(digest({statements.places.part_of(use).text}));"]
        return [*braced("", [*pointers, *statements.region(dice.randint(1, 2), None), *access]), "barrier();"]

    def broadcast(self) -> Lines:
        """Makes control flow depend on a value that no compiler can prove uniform."""
        array = self.dice.choice(self.arrays)
        element = Variable(f"{array.text}[{self.dice.randrange(array.threads)}]", array.element)
        place = Statements(self.dice, Scope(self.scope.window, variables=[UNIFORM])).places.part_of(element)
        return [f"uniform += u32(digest({place.text}));", "barrier();"]

    def collective(self) -> Lines:
        type_ = random_int(self.dice).unsigned
        combination = self.dice.choice(["a + b", "a ^ b", "least(a, b)", "greatest(a, b)", "b != 0 ? b : a"])
        operation = f"[]({type_} a, {type_} b) {{ return {type_}({combination}); }}"
        value = Statements(self.dice, self.scope).expressions.integer(type_, 1)
        target, function = self.dice.choice([("uniform", "reduce"), ("uniform", "reduce"), ("trace", "scan")])
        return [f"{target} += u32(digest({function}({value}, {operation})) % 0xfffffffb);"]
