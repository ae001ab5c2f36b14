"""Expressions without side effects, undefined behaviour or rounding."""

from generator.cxx_types import (
    FLOAT_BOUND,
    U32,
    WINDOW,
    Array,
    Bool,
    Float,
    Int,
    Record,
    Type,
    constant,
    float_types,
    random_int,
)
from generator.dice import Dice, Feature
from generator.places import Places
from generator.scope import Holder, Scope

COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]


class Expressions:
    def __init__(self, dice: Dice, scope: Scope) -> None:
        self.dice = dice
        self.scope = scope
        self.places = Places(dice, scope, self.number)
        self.floats = float_types(dice)

    def value(self, type_: Type, depth: int) -> str:
        """What may be stored in a variable of the type. For an array, an initialiser."""
        match type_:
            case Int():
                return self.integer(type_, depth)
            case Bool():
                return self.condition(depth)
            case Float():
                text, bound = self.whole_float(type_, depth)
                return text if bound < FLOAT_BOUND else f"{type_}(i32({text}) % {FLOAT_BOUND})"
            case Array():
                if self.dice.chance(0.3):
                    return "{}"
                return "{" + ", ".join(self.mostly_constant(type_.element) for _ in range(type_.length)) + "}"
            case Record():
                holders = self.places.holders_of(type_, writable=False)
                if holders and self.dice.chance(0.6):
                    return self.places.part_of(self.dice.choice(holders), type_).text
                return f"{type_}{{{', '.join(self.value(member.type, 0) for member in type_.distinct_members)}}}"

    def mostly_constant(self, type_: Type) -> str:
        return self.value(type_, 0) if self.dice.chance(0.15) else constant(self.dice, type_)

    def number(self) -> str:
        """A u32 from one plain variable, so that indices nest no further."""
        name = self.dice.choice([v.text for v in self.scope.variables if isinstance(v.type, Int)])
        return f"u32({name})" if self.dice.chance(0.7) else f"(u32({name}) >> {self.dice.randint(1, 5)})"

    def integer(self, type_: Int, depth: int) -> str:
        dice = self.dice
        if depth <= 0:
            return self.read(type_)
        narrow = type_.bits <= 64
        below = depth - 1
        return dice.one_of(
            (2, lambda: self.read(type_)),
            (6, lambda: self.wrapping(type_, below)),
            (2, lambda: self.shift(type_, below)),
            (1, lambda: self.widening(type_, below)),
            (1.5, lambda: f"{type_}({self.integer(random_int(dice), depth)})"),
            (0.7, lambda: f"{type_}({dice.choice('~-')}{type_.wrapping}({self.integer(type_, below)}))"),
            (0.6, lambda: f"{type_}({self.condition(below)})"),
            (0.8, lambda: f"({self.condition(0)} ? {self.integer(type_, below)} : {self.operand(type_, 0)})"),
            (0.7, lambda: self.call(dice.choice(["least", "greatest"]), type_, below)),
            (0.3 * type_.signed, lambda: f"magnitude({self.integer(type_, below)})"),
            (
                (2.5 if narrow else 0.7) * dice.has(Feature.DIVISION),
                lambda: self.call(dice.choice(["divide", "remainder"]), type_, below),
            ),
            (3 * dice.has(Feature.BIT_FUNCTIONS), lambda: f"{type_}({self.bit_function(type_.unsigned, below)})"),
            (2.5 * dice.has(Feature.OVERFLOW), lambda: self.overflow(type_, below)),
            (3 * bool(self.floats), lambda: f"{type_}({self.from_float(depth)})"),
            (1.5 * bool(self.scope.pointers), lambda: f"{type_}({self.from_pointers()})"),
        )

    def read(self, type_: Int) -> str:
        place = self.places.scalar(writable=False)
        return f"{type_}(i32({place.text}))" if isinstance(place.type, Float) else f"{type_}({place.text})"

    def operand(self, type_: Int, depth: int) -> str:
        return constant(self.dice, type_) if self.dice.chance(0.35) else self.integer(type_, depth)

    def call(self, function: str, type_: Int, depth: int) -> str:
        return f"{function}({self.integer(type_, depth)}, {self.operand(type_, depth - 1)})"

    def wrapping(self, type_: Int, depth: int) -> str:
        left, right = self.integer(type_, depth), self.operand(type_, depth - 1)
        operator = self.dice.choice("++--**&|^^")
        if operator in "&|^" or type_ == type_.wrapping:
            return f"{type_}({left} {operator} {right})"
        return f"{type_}({type_.wrapping}({left}) {operator} {type_.wrapping}({right}))"

    def shift(self, type_: Int, depth: int) -> str:
        operator = self.dice.choice(["<<", ">>"])
        return f"{type_}({self.integer(type_, depth)} {operator} {self.places.index(type_.bits)})"

    def widening(self, type_: Int, depth: int) -> str:
        """Arithmetic that cannot overflow, which lets the optimiser assume so."""
        narrow = Int(min(type_.bits, 64 if self.dice.has(Feature.INT128) else 32), type_.signed)
        wide = Int(narrow.bits * 2, type_.signed)
        operator = self.dice.choice("**+-")
        result = f"{wide}({wide}({self.integer(narrow, depth)}) {operator} {wide}({self.operand(narrow, 0)}))"
        return f"{type_}({result} >> {self.dice.choice([0, 1, narrow.bits, narrow.bits])})"

    def bit_function(self, type_: Int, depth: int) -> str:
        argument = self.integer(type_, depth)
        if type_.bits == 128:
            name = self.dice.choice(["rotate", "__builtin_popcountg", "__builtin_clzg", "__builtin_ctzg"])
            second = {"rotate": f", {self.places.index(128)}", "__builtin_popcountg": ""}.get(name, ", 128")
            return f"{name}({argument}{second})"
        if self.dice.chance(0.35):
            return f"std::{self.dice.choice(['rotl', 'rotr'])}({argument}, int({self.places.index(200)}) - 70)"
        standard = "popcount countl_zero countr_zero countl_one countr_one bit_width bit_floor has_single_bit"
        names = [f"std::{name}" for name in standard.split()] + [f"__builtin_bitreverse{type_.bits}"]
        return f"{self.dice.choice(names + [f'__builtin_bswap{type_.bits}'] * (type_.bits > 8))}({argument})"

    def overflow(self, type_: Int, depth: int) -> str:
        if self.dice.chance(0.2):
            return self.call("saturating_add", type_, depth)
        # Mixed signs make Clang compute in an odd width, one bit more than the widest.
        other = Int(type_.bits, not type_.signed) if type_.bits <= 64 and self.dice.chance(0.25) else type_
        operation = self.dice.choice(["add", "sub", "mul"])
        return f"checked_{operation}<{type_}>({self.integer(type_, depth)}, {self.operand(other, 0)})"

    def from_pointers(self) -> str:
        dice, places = self.dice, self.places
        cursors = [p.name for p in self.scope.pointers if p.holder == Holder.CURSOR]
        if cursors and dice.chance(0.6):
            cursor = dice.choice(cursors)
            if dice.chance(0.5):
                return f"{cursor}.at - {cursor}.base"
            return f"{cursor}.at {dice.choice(COMPARISONS)} {cursor}.base + {places.index(WINDOW + 1)}"
        # Pointers to different objects have no order, but they do have equality.
        left, right = (f"{places.window(False, named=named)} + {places.index(2)}" for named in (False, True))
        return f"{left} {dice.choice(['==', '!='])} {right}"

    def condition(self, depth: int) -> str:
        dice = self.dice
        type_ = random_int(dice)
        return dice.one_of(
            (4, lambda: f"({self.integer(type_, depth)} {dice.choice(COMPARISONS[2:])} {self.operand(type_, 0)})"),
            (4, lambda: f"({self.integer(U32, depth)} % {dice.randint(2, 4)} {dice.choice(['==', '!='])} 0)"),
            (0.5, lambda: f"({self.integer(type_, 0)} {dice.choice(['==', '!='])} {self.operand(type_, 0)})"),
            (0.5, lambda: f"(!{self.places.scalar(writable=False).text})"),
            (2 * (depth > 0), lambda: f"({self.condition(0)} {dice.choice(['&&', '||', '!='])} {self.condition(0)})"),
            (2 * bool(self.floats), lambda: self.float_condition(dice.choice(self.floats), depth)),
        )

    def float_condition(self, type_: Float, depth: int) -> str:
        def any_float() -> str:
            return f"any_{type_}({self.integer(Int(type_.bits, False), 0)})"

        if self.dice.chance(0.2):
            return f"bool(__builtin_{self.dice.choice(['isnan', 'isinf', 'isfinite', 'signbit'])}({any_float()}))"
        left, right = (any_float() if self.dice.chance(0.4) else self.whole_float(type_, d)[0] for d in (depth, 0))
        return f"({self.dice.choice(['', '', '!'])}({left} {self.dice.choice(COMPARISONS)} {right}))"

    def from_float(self, depth: int) -> str:
        dice = self.dice
        type_ = dice.choice(self.floats)
        through = Int(max(random_int(dice).bits, 32), dice.chance(0.5))
        if dice.chance(0.3):
            # Sixteen significant bits, anywhere in a wide integer.
            few_bits = self.integer(Int(16, through.signed), 0)
            text = f"{type_}({through}({few_bits}) << {self.places.index(through.bits - 15)})"
        else:
            text = self.whole_float(type_, depth)[0]
            text = text if through.signed else f"{self.math('fabs', type_)}({text})"
        if dice.chance(0.3):
            return f"std::rotl(std::bit_cast<u{type_.bits}>({text}), 16)"
        return f"{through}({text}) {dice.choice(['', f'>> {through.bits // 2}'])}"

    @staticmethod
    def math(name: str, type_: Float) -> str:
        return f"__builtin_{name}{'f' if type_.bits == 32 else ''}"

    def whole_float(self, type_: Float, depth: int) -> tuple[str, int]:
        """A whole number, and a bound on its size that is below 2^24."""
        dice = self.dice
        if depth <= 0:
            holders = self.places.holders_of(type_, writable=False)
            if holders and dice.chance(0.6):
                return self.places.part_of(dice.choice(holders), type_).text, FLOAT_BOUND - 1
            if dice.chance(0.25):
                return constant(dice, type_), 40
            return f"{type_}({self.read(Int(8, dice.chance(0.6)))})", 255
        left, bound = self.whole_float(dice.choice(self.floats), depth - 1)
        left = f"{type_}({left})"
        right, right_bound = self.whole_float(type_, 0)
        rounding = self.math(dice.choice(["floor", "ceil", "trunc", "rint", "round"]), type_)
        options = [
            (f"({left} + {right})", bound + right_bound),
            (f"({left} - {right})", bound + right_bound),
            (f"({left} * {right})", bound * right_bound),
            (f"{self.math('fma', type_)}({left}, {type_}(3), {right})", bound * 3 + right_bound),
            (f"{rounding}({left} / {dice.choice([2, 4, 16])})", bound),
            (f"{self.math('copysign', type_)}({left}, {right})", bound),
            (f"{dice.choice(['least', 'greatest'])}({left}, {right})", max(bound, right_bound)),
            (f"(-{left})", bound),
        ]
        return dice.choice([option for option in options if option[1] < 1 << 24])
