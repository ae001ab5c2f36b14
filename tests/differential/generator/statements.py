"""The statements between control flow. Each has one side effect, or sequences its own."""

from collections.abc import Callable, Sequence
from functools import partial

from generator.cxx_types import U32, WINDOW, Array, Float, Int, Record, Type, declaration, random_int, random_scalar
from generator.dice import Dice, Feature
from generator.expressions import Expressions
from generator.flow import Flow, Lines, braced
from generator.scope import Construct, Helper, Holder, Pointer, Scope, Variable

Writer = Callable[["Statements"], Lines]


def pointer_declaration(pointer: Pointer, window: Array) -> str:
    element = f"{'' if pointer.writable else 'const '}{window.element}"
    if pointer.holder == Holder.CURSOR:
        return f"Cursor<{element}> {pointer.name}"
    return f"{element}* {pointer.name}{'[2]' * (pointer.holder == Holder.PAIR)}"


class Statements:
    """Expects `trace` and `zero`, and a writable window if the kernel has pointers or byte copies."""

    def __init__(self, dice: Dice, scope: Scope) -> None:
        self.dice = dice
        self.scope = scope
        self.expressions = Expressions(dice, scope)
        self.places = self.expressions.places

    def extended(self, *additions: Variable | Pointer) -> "Statements":
        return Statements(self.dice, self.scope.extended(*additions))

    def region(self, size: int, early_return: Callable[[], str] | None, max_loops: int = 3) -> Lines:
        def condition() -> str:
            return self.expressions.condition(self.dice.choice([0, 0, 1]))

        return Flow(self.dice, self.any, condition, self.expressions.number, early_return, max_loops).region(size)

    def any(self) -> Lines:
        dice, scope = self.dice, self.scope
        return dice.one_of(
            (5, self.assignment),
            (2.5, self.trace),
            (0.3, self.scoped_array),
            (1.2 * bool(scope.records), self.record_assignment),
            (2.5 * bool(scope.pointers), self.pointer_update),
            (0.8 * bool(scope.pointers), self.pointer_loop),
            (2.5 * dice.has(Feature.BYTE_COPIES), self.byte_operation),
            (3 * bool(scope.helpers), self.call),
            (3 * bool(scope.counters), self.atomic),
            (1.5 * dice.has(Feature.ASSERTS), lambda: [f"assert(({self.expressions.integer(U32, 0)} & zero) == 0);"]),
            *((each.weight, partial(self.construct, each)) for each in scope.constructs if each.spare_uses > 0),
        )

    def construct(self, construct: Construct) -> Lines:
        construct.spare_uses -= 1
        return construct.write(self)

    def assignment(self) -> Lines:
        return self.assign(self.places.scalar(writable=True))

    def assign(self, place: Variable) -> Lines:
        operators = ["="]
        if isinstance(place.type, Int):
            wraps = not place.type.signed and not place.bit_field
            operators = ["=", "=", "^=", "^=", "|=", *["+=", "+=", "-="] * wraps]
        value = self.expressions.value(place.type, self.dice.choice([1, 1, 2]))
        return [f"{place.text} {self.dice.choice(operators)} {value};"]

    def trace(self) -> Lines:
        """Shows which way a thread went, and values that later statements overwrite."""
        return [f"trace = trace * {self.dice.randrange(3, 99, 2)} + {self.expressions.integer(U32, 1)};"]

    def scoped_array(self) -> Lines:
        # Shorter than a window, so that no pointer outlives it.
        type_ = Array(random_scalar(self.dice), self.dice.randint(2, 5))
        array = Variable(self.dice.name("brief"), type_)
        return braced(
            "",
            [
                f"{declaration(type_, array.text)} = {self.expressions.value(type_, 0)};",
                *self.assign(self.places.part_of(array)),
                f"trace += u32(digest({self.places.part_of(array).text}));",
            ],
        )

    def record_assignment(self) -> Lines:
        record = self.dice.choice(self.scope.records)
        holders = self.places.holders_of(record, writable=True)
        if not holders:
            return self.assignment()
        target, other = (self.places.part_of(self.dice.choice(holders), record).text for _ in range(2))
        source = self.expressions.value(record, 0)
        options = [f"{target} = {source};"] * 4 + [f"{target} = {self.expressions.condition(0)} ? {source} : {other};"]
        if self.dice.has(Feature.BYTE_COPIES):
            options += [f"std::memset(&{target}, 0, sizeof({record}));"]
            options += [f"std::memmove(&{target}, &{other}, sizeof({record}));"]
        return [self.dice.choice(options)]

    def pointer_value(self, pointer: Pointer) -> str:
        def window() -> str:
            return self.places.selected_window(pointer.writable, pointer.lasting)

        if pointer.holder == Holder.CURSOR:
            element = f"{'' if pointer.writable else 'const '}{self.scope.window.element}"
            return f"cursor<{element}>({window()}, {self.places.index(WINDOW)})"
        return f"{{{window()}, {window()}}}" if pointer.holder == Holder.PAIR else window()

    def declare_pointers(self, count: int, lasting: bool) -> tuple[Lines, "Statements"]:
        """The declarations, and the statements that may follow them."""
        lines, following = [], self
        for _ in range(count * self.dice.has(Feature.POINTERS)):
            pointer = Pointer(self.dice.name("p"), self.dice.choice(list(Holder)), self.dice.chance(0.5), lasting)
            lines.append(f"{pointer_declaration(pointer, self.scope.window)} = {following.pointer_value(pointer)};")
            following = following.extended(pointer)
        return lines, following

    def pointer_update(self) -> Lines:
        pointer = self.dice.choice(self.scope.pointers)
        name = pointer.name
        if pointer.holder == Holder.PAIR:
            return [f"{name}[{self.places.index(2)}] = {self.places.window(pointer.writable, pointer.lasting)};"]
        options = [f"{name} = {self.pointer_value(pointer)};"]
        if pointer.holder == Holder.CURSOR:
            options += [
                f"if (++{name}.at == {name}.base + {WINDOW}) {name}.at = {name}.base;",
                f"if ({name}.at > {name}.base) --{name}.at;",
            ]
        return [self.dice.choice(options)]

    def pointer_loop(self) -> Lines:
        dice = self.dice
        writable = dice.chance(0.5)
        element = f"{'' if writable else 'const '}{self.scope.window.element}"
        head = dice.choice(
            [
                f"for (auto* at = base + {self.places.index(WINDOW)}; at != base + {WINDOW}; ++at)",
                f"for (auto* at = base; at < base + {self.places.index(WINDOW - 1)}; at += 2)",
                f"for (auto* at = base + {self.places.index(WINDOW + 1)}; at != base && (--at, true);)",
            ]
        )
        body = ["trace = trace * 5 + u32(*at) + u32(at - base);"]
        if writable:
            body += [f"*at ^= {self.expressions.value(self.scope.window.element, 0)};"]
        if dice.chance(0.3):
            body += [f"if (*at % 4 == {dice.randrange(4)}) break;"]
        return braced("", [f"{element}* const base = {self.places.selected_window(writable)};", *braced(head, body)])

    def byte_operation(self) -> Lines:
        """Starts in the first half of a window, and covers at most half."""
        dice, places, window = self.dice, self.places, self.scope.window
        assert isinstance(window.element, Int)
        element_bytes = window.element.bits // 8
        half = WINDOW // 2 * element_bytes
        unit = dice.choice([1, element_bytes])

        def amount() -> str:
            return f"{places.index(half // unit + 1)} * {unit}"

        def start(writable: bool) -> str:
            return f"bytes({places.window(writable, named=dice.chance(0.6))}) + {amount()}"

        def copy() -> str:
            # Different variables never overlap.
            target = dice.choice(places.holders_of(window, writable=True))
            source = dice.choice([v for v in places.holders_of(window, writable=False) if v != target])
            to, from_ = (f"bytes({places.part_of(each, window).text}) + {amount()}" for each in (target, source))
            return f"std::memcpy({to}, {from_}, {amount()});"

        word = random_int(dice)
        word = Int(min(word.bits, half * 8), word.signed)
        statement = dice.one_of(
            (2, copy),
            (2, lambda: f"std::memmove({start(True)}, {start(False)}, {amount()});"),
            (1.5, lambda: f"std::memset({start(True)}, {places.index(256)}, {amount()});"),
            (1.5, lambda: f"store<{word}>({start(True)}, {self.expressions.integer(word, 1)});"),
            (
                1.5,
                lambda: f"trace ^= u32(digest(load<{word}>({start(False)})) >> {dice.randrange(min(word.bits, 64))});",
            ),
        )
        return [statement]

    def call(self) -> Lines:
        return self.call_to(self.dice.choice(self.scope.helpers))

    def call_text(self, helper: Helper, extra: Sequence[str] = ()) -> str:
        """The helper's name may be any expression that can be called."""
        arguments = (
            self.pointer_value(each) if isinstance(each, Pointer) else self.expressions.value(each.type, 0)
            for each in helper.parameters
        )
        return f"{helper.name}({', '.join(['trace', 'zero', *extra, *arguments])})"

    def call_to(self, helper: Helper, extra: Sequence[str] = ()) -> Lines:
        call = self.call_text(helper, extra)
        # The right side of an assignment is sequenced first, so the call may change the left side's indices.
        target = self.storage_for(helper.result)
        return [f"{target} = {call};" if target else f"trace += u32(digest({call}) % 0xfffffffb);"]

    def storage_for(self, type_: Type) -> str | None:
        holders = self.places.holders_of(type_, writable=True)
        if not holders or (not isinstance(type_, Record | Float) and self.dice.chance(0.5)):
            return None
        return self.places.part_of(self.dice.choice(holders), type_).text

    def atomic(self) -> Lines:
        counters = self.dice.choice(self.scope.counters)
        target = f"{counters.text}[{self.places.index(counters.length)}]"
        return [f"weft::atomic_{counters.operation}({target}, {self.expressions.integer(counters.element, 1)});"]
