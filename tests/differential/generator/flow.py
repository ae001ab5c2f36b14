"""Control flow that always ends: a loop has a counter of its own, or spends fuel like a backward goto.

A goto may enter any block, so the leaves keep their declarations inside braces.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from generator.dice import Dice, Feature

Lines = list[str]


def indented(lines: Lines) -> Lines:
    return ["  " + line for line in lines]


def braced(head: str, body: Lines, tail: str = "") -> Lines:
    return [f"{head} {{".lstrip(), *indented(body), "}" + tail]


@dataclass(frozen=True)
class Nesting:
    depth: int = 0
    loops: int = 0
    can_break: bool = False


@dataclass
class Flow:
    dice: Dice
    leaf: Callable[[], Lines]
    condition: Callable[[], str]
    number: Callable[[], str]
    early_return: Callable[[], str] | None
    max_loops: int = 3
    _fuel: str = ""
    _counters: list[str] = field(default_factory=list)
    _placed_labels: list[str] = field(default_factory=list)
    _awaited_labels: list[str] = field(default_factory=list)

    def region(self, size: int) -> Lines:
        """Code with about `size` leaves, which nothing jumps into or out of."""
        self._fuel = self.dice.name("fuel")
        body = self.block(size, Nesting())
        declarations = [f"{self._fuel} = {self.dice.randint(2, 7)}", *(f"{name} = 0" for name in self._counters)]
        return braced("", [f"u32 {', '.join(declarations)};", *body, *(f"{name}:;" for name in self._awaited_labels)])

    def block(self, size: int, nesting: Nesting) -> Lines:
        dice = self.dice
        lines: Lines = []
        while size > 0:
            if dice.has(Feature.GOTO) and dice.chance(0.3):
                lines.append(self.label())
            used = 1
            if nesting.depth < 4 and dice.chance(0.55 if size > 1 else 0.2):
                used = dice.randint(min(2, size), size)
                lines += self.compound(used, nesting)
            else:
                lines += self.leaf()
            size -= used
            if dice.chance(0.3):
                lines += self.jump(nesting, conditional=size > 0 or nesting.depth == 0 or dice.chance(0.7))
        return lines

    def compound(self, size: int, nesting: Nesting) -> Lines:
        branch = Nesting(nesting.depth + 1, nesting.loops, nesting.can_break)
        return self.dice.one_of(
            (3, lambda: self.if_else(size, branch)),
            (3 * (nesting.loops < self.max_loops), lambda: self.loop(size, nesting)),
            (3 * self.dice.has(Feature.SWITCH), lambda: self.switch(size, nesting)),
            (2 * (self.dice.has(Feature.GOTO) and size > 1), lambda: self.irreducible_loop(size, branch)),
        )

    def if_else(self, size: int, nesting: Nesting) -> Lines:
        first = self.dice.randint(1, size)
        lines = braced(f"if ({self.condition()})", self.block(first, nesting))
        return lines if first == size else lines[:-1] + braced("} else", self.block(size - first, nesting))

    def loop(self, size: int, nesting: Nesting) -> Lines:
        body = self.block(size, Nesting(nesting.depth + 1, nesting.loops + 1, can_break=True))
        if self.dice.chance(0.6):
            counter = self.dice.name("turn")
            self._counters.append(counter)
            bound = self.dice.choice([str(self.dice.randint(2, 4)), f"{self.number()} % 4 + 1", f"{self.number()} % 5"])
            return braced(f"for ({counter} = 0; {counter} < {bound}; ++{counter})", body)
        test = f"{self.condition()} && spend({self._fuel})"
        return braced(f"while ({test})", body) if self.dice.chance(0.5) else braced("do", body, f" while ({test});")

    def switch(self, size: int, nesting: Nesting) -> Lines:
        dice = self.dice
        inner = Nesting(nesting.depth + 1, nesting.loops, can_break=True)
        arms = dice.randint(1, min(size, 4))
        modulus, stride = arms + dice.randint(1, 3), dice.choice([1, 1, 7, 1 << 33])
        labels = [f"case {value * stride}:" for value in range(modulus)] + ["default:"]
        dice.shuffle(labels)
        lines: Lines = []
        for arm in range(arms):
            lines.append(labels.pop())
            if len(labels) > arms - arm and dice.chance(0.3):
                lines.append(labels.pop())
            lines += indented(self.block(max(size // arms, 1), inner) + ["break;"] * dice.chance(0.6))
        return braced(f"switch ({self.number()} % {modulus} * {stride})", lines)

    def irreducible_loop(self, size: int, nesting: Nesting) -> Lines:
        top, middle = self.dice.name("top"), self.dice.name("middle")
        self._placed_labels.append(top)
        first = self.block(size // 2, nesting)
        self._placed_labels.append(middle)
        second = self.block(size - size // 2, nesting)
        return [
            f"if ({self.condition()}) goto {middle};",
            f"{top}:;",
            *first,
            f"{middle}:;",
            *second,
            f"if ({self.condition()} && spend({self._fuel})) goto {top};",
        ]

    def label(self) -> str:
        name = self._awaited_labels.pop() if self._awaited_labels else self.dice.name("label")
        self._placed_labels.append(name)
        return f"{name}:;"

    def jump(self, nesting: Nesting, conditional: bool) -> Lines:
        def guarded(statement: str) -> Lines:
            return [f"if ({self.condition()}) {statement}" if conditional else statement]

        def forward() -> Lines:
            self._awaited_labels.append(self.dice.name("label"))
            return guarded(f"goto {self._awaited_labels[-1]};")

        def backward() -> Lines:
            return [f"if ({self.condition()} && spend({self._fuel})) goto {self.dice.choice(self._placed_labels)};"]

        def leave() -> Lines:
            return guarded(self.early_return()) if self.early_return else []

        return self.dice.one_of(
            (3 * nesting.can_break, lambda: guarded("break;")),
            (3 * (nesting.loops > 0), lambda: guarded("continue;")),
            (3 * self.dice.has(Feature.GOTO), forward),
            (3 * bool(self._placed_labels), backward),
            (nesting.depth * 0.6, leave),
            (1, list),
        )
