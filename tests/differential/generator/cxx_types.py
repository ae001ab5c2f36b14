"""The C++ types that kernels use, with their constants and definitions."""

from __future__ import annotations

from dataclasses import dataclass

from generator.dice import Dice, Feature

# Every float and double in memory is a whole number below this, so that arithmetic on it is exact.
FLOAT_BOUND = 2048
# Pointers point into arrays of this many elements, which are called windows.
WINDOW = 8


@dataclass(frozen=True)
class Int:
    bits: int
    signed: bool

    def __str__(self) -> str:
        return f"{'i' if self.signed else 'u'}{self.bits}"

    @property
    def unsigned(self) -> Int:
        return Int(self.bits, False)

    @property
    def wrapping(self) -> Int:
        """The type whose arithmetic wraps, and is not promoted to int."""
        return Int(max(self.bits, 32), False)


@dataclass(frozen=True)
class Bool:
    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True)
class Float:
    bits: int

    def __str__(self) -> str:
        return "float" if self.bits == 32 else "double"


@dataclass(frozen=True)
class Array:
    element: Type
    length: int


@dataclass(frozen=True)
class Member:
    name: str
    type: Type
    width: int | None = None  # of a bit-field


@dataclass(frozen=True)
class Record:
    """A union's members are integer arrays of one size, so that each can be read after any was written."""

    name: str
    members: tuple[Member, ...]
    is_union: bool = False
    alignment: int | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def distinct_members(self) -> tuple[Member, ...]:
        return self.members[:1] if self.is_union else self.members


Scalar = Int | Bool | Float
Type = Scalar | Array | Record
U8, U16, U32, U64 = (Int(bits, False) for bits in (8, 16, 32, 64))


def random_int(dice: Dice) -> Int:
    return Int(dice.choice([8, 16, 32, 32, 64, *[128, 128] * dice.has(Feature.INT128)]), dice.chance(0.5))


def float_types(dice: Dice) -> list[Float]:
    return [Float(32)] * dice.has(Feature.FLOAT) + [Float(64)] * dice.has(Feature.DOUBLE)


def random_scalar(dice: Dice) -> Scalar:
    options: list[Scalar] = [random_int(dice), Bool(), *float_types(dice)]
    return dice.choices(options, [7, 1, 2, 2][: len(options)])[0]


def random_struct(dice: Dice, window: Array, inner: list[Record]) -> Record:
    def bit_field() -> Member:
        base = random_int(dice)
        return Member(dice.name("f"), base, dice.randint(1, base.bits))

    def member() -> Member:
        return dice.one_of(
            (6, lambda: Member(dice.name("f"), random_scalar(dice))),
            (3, bit_field),
            (0.7, lambda: Member(dice.name("f"), Array(random_scalar(dice), dice.randint(2, 3)))),
            (0.4, lambda: Member(dice.name("f"), window)),
            (len(inner), lambda: Member(dice.name("f"), dice.choice(inner))),
        )

    members = tuple(member() for _ in range(dice.randint(2, 4)))
    return Record(dice.name("Struct"), members, alignment=16 if dice.chance(0.15) else None)


def random_union(dice: Dice) -> Record:
    bits = dice.choice([64, 128])
    views = [Array(Int(size, dice.chance(0.3)), bits // size) for size in dice.sample([8, 16, 32, 64], 3)]
    return Record(dice.name("Union"), tuple(Member(dice.name("f"), view) for view in views), is_union=True)


def declaration(type_: Type, name: str = "") -> str:
    if isinstance(type_, Array):
        return declaration(type_.element, f"{name}[{type_.length}]")
    return f"{type_} {name}"


def digest(type_: Type, value: str) -> str:
    return f"digest_all({value})" if isinstance(type_, Array) else f"digest({value})"


def definition(record: Record) -> list[str]:
    keyword = "union" if record.is_union else "struct"
    alignment = f" alignas({record.alignment})" if record.alignment else ""
    members = (declaration(m.type, m.name) + (f" : {m.width};" if m.width else ";") for m in record.members)
    terms = (f"{digest(m.type, 'r.' + m.name)} * {2 * i + 1}" for i, m in enumerate(record.distinct_members))
    return [
        f"{keyword}{alignment} {record} {{ {' '.join(members)} }};",
        f"inline u64 digest(const {record}& r) {{ return {' + '.join(terms)}; }}",
    ]


def integer_constant(dice: Dice, type_: Int) -> str:
    power = 1 << dice.randrange(type_.bits)
    top = 1 << (type_.bits - 1)
    edges = [-1, top, top - 1, power, power - 1, -power]
    value = dice.choice([dice.randrange(16), dice.getrandbits(type_.bits), dice.choice(edges)]) % (1 << type_.bits)
    if value >> 64:
        return f"{type_}(u128({value >> 64:#x}u) << 64 | {value % (1 << 64):#x}u)"
    return f"{type_}({value})" if value < 256 else f"{type_}({value:#x}u)"


def constant(dice: Dice, type_: Type) -> str:
    """For an array or a record, an initialiser."""
    match type_:
        case Int():
            return integer_constant(dice, type_)
        case Bool():
            return dice.choice(["true", "false"])
        case Float():
            return f"{type_}({dice.randint(-40, 40)})"
        case Array():
            return "{" + ", ".join(constant(dice, type_.element) for _ in range(type_.length)) + "}"
        case Record():
            return "{" + ", ".join(constant(dice, member.type) for member in type_.distinct_members) + "}"
