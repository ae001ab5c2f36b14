"""A whole kernel: its types, tables, helpers, buffers and body, and the `Case` that describes it."""

import math
from dataclasses import dataclass, replace

from generator.cxx_types import (
    U8,
    U16,
    U32,
    U64,
    WINDOW,
    Array,
    Int,
    Record,
    Type,
    constant,
    declaration,
    definition,
    digest,
    random_int,
    random_scalar,
    random_struct,
    random_union,
)
from generator.dice import Dice, Feature
from generator.families import Family, choose_families
from generator.flow import Lines, braced
from generator.functions import TRACE, declare_locals, helper_function, local_types, uses_windows
from generator.language import define_families, use_each_family
from generator.phases import ATOMIC_OPERATIONS, UNIFORM, GroupArray, Phases, initialise
from generator.program import Program
from generator.scope import Counters, Scope, Variable
from generator.statements import Statements

GROUP_SIZES = [(1, 1, 1), (5, 1, 1), (32, 1, 1), (33, 1, 1), (64, 1, 1), (100, 1, 1), (7, 3, 1), (8, 8, 1), (5, 3, 3)]
GROUP_COUNTS = [(2, 1, 1), (3, 1, 1), (2, 2, 1), (1, 2, 2)]


@dataclass(frozen=True)
class OutputField:
    name: str
    element: Int
    rows: int
    row_length: int


@dataclass(frozen=True)
class Kernel:
    """A namespace `k<number>`, for inside namespace `differential`, whose `test` describes the kernel."""

    number: int
    families: list[Family]
    text: str  # if it has a second file, is compiled again with SECOND_FILE defined

    @property
    def has_second_file(self) -> bool:
        return Family.SECOND_FILE in self.families


def early_return() -> str:
    return "{ out.results[id][0] = ~trace; return; }"


class KernelWriter:
    def __init__(self, seed: int, number: int, families: list[Family]) -> None:
        self.seed, self.number = seed, number
        self.dice = dice = Dice(f"{seed}/{number}")
        self.program = Program(dice, families)
        if families:
            # The families' code takes the place of other code, which keeps the kernel quick to compile.
            dice.thin_out(0.6)
            if Family.RECURSION in families and dice.chance(0.5):
                dice.add(Feature.FLOAT, Feature.DOUBLE, Feature.RECORDS)
        self.group_size, self.group_count = dice.choice(GROUP_SIZES), dice.choice(GROUP_COUNTS)
        self.threads, self.groups = math.prod(self.group_size), math.prod(self.group_count)
        self.element = dice.choice([U8, U16, U32, U32, U64])
        self.window = Array(self.element, WINDOW)
        self.outputs: list[OutputField] = []
        self.scratch: Type = U8
        self.atomic_type = Int(dice.choice([32, 32, 64]), dice.chance(0.5))

    def write(self) -> Lines:
        program = self.program
        body = self.body(self.definitions())
        # The widest first, so that no padding lies between them.
        self.outputs.sort(key=lambda each: -each.element.bits)
        outputs = (f"{each.element} {each.name}[{each.rows}][{each.row_length}];" for each in self.outputs)
        inputs = ["u64 seeds[64];", f"{declaration(Array(self.window, 4), 'windows')};", *program.input_members]
        first_file = [
            *program.first_file,
            f"struct Input {{ {' '.join(inputs)} }};",
            f"struct Output {{ {' '.join(outputs)} }};",
            f"struct Scratch {{ {declaration(self.scratch, 'records')}; }};",
            "",
            *braced("void kernel(Arguments arguments)", body),
            "",
            *self.description(),
        ]
        if not program.has(Family.SECOND_FILE):
            return program.declarations + first_file
        return [*program.declarations, "#ifdef SECOND_FILE", *program.second_file, "#else", *first_file, "#endif"]

    def definitions(self) -> Scope:
        dice, program = self.dice, self.program
        records: list[Record] = [random_union(dice)] * dice.has(Feature.UNIONS)
        for _ in range(dice.choice([1, 1, 2]) * dice.has(Feature.RECORDS)):
            records.append(random_struct(dice, self.window, list(records)))
        program.declarations += [line for record in records for line in definition(record)]

        types: list[Type] = [self.window] * uses_windows(dice)
        if dice.has(Feature.TABLES):
            types.append(Array(dice.choice([random_scalar(dice), *records]), dice.randint(2, 9)))
        tables = [Variable(dice.name("table"), type_, writable=False) for type_ in types]
        specifiers = "inline constexpr" if program.has(Family.SECOND_FILE) else "constexpr"
        for table in tables:
            initialiser = constant(dice, table.type)
            program.declarations.append(f"{specifiers} {declaration(table.type, table.text)} = {initialiser};")
        program.globals += tables

        scope = Scope(self.window, records, tables)
        for _ in range(dice.choice([1, 1, 2]) * dice.has(Feature.HELPERS)):
            head, body, helper = helper_function(dice, scope)
            program.function(head, body)
            scope = replace(scope, helpers=[*scope.helpers, helper])
        return define_families(program, scope)

    def output(self, name: str, element: Int, rows: int, row_length: int) -> str:
        self.outputs.append(OutputField(name, element, rows, row_length))
        return f"out.{name}"

    def buffers(self) -> list[Variable | Counters]:
        """What every thread may use at any time."""
        dice = self.dice
        usable: list[Variable | Counters] = [
            Variable("in.seeds", Array(U64, 64), writable=False),
            Variable("in.windows", Array(self.window, 4), writable=False),
        ]
        if dice.chance(0.2):
            name, element = dice.choice([("words", U32), ("bytes", U8)])
            usable.append(Variable(f"arguments.{name}", Array(element, 8), writable=False))
        if uses_windows(dice) or dice.chance(0.3):
            windows = self.output("windows", self.element, self.groups * self.threads, WINDOW)
            usable.append(Variable(f"{windows}[id]", self.window))
        if dice.has(Feature.ATOMICS) and dice.chance(0.6):
            counters = self.output("counters", self.atomic_type, 1, 4)
            usable.append(Counters(f"{counters}[0]", self.atomic_type, 4, dice.choice(ATOMIC_OPERATIONS)))
        return usable

    def group_arrays(self, scope: Scope) -> list[GroupArray]:
        dice, threads = self.dice, self.threads
        cell = dice.choice([U8, U16, random_int(dice)])
        arrays = [GroupArray(f"{self.output('cells', cell, self.groups, threads)}[group]", cell, threads, False)]
        if scope.records and dice.chance(0.4):
            record = dice.choice(scope.records)
            self.scratch = Array(Array(record, threads), self.groups)
            arrays.append(GroupArray("scratch.records[group]", record, threads, False))
        if dice.has(Feature.BARRIERS):
            elements: list[Type] = [dice.choice([U8, U16, random_scalar(dice), *scope.records])]
            elements += [self.window] * uses_windows(dice)
            arrays += [GroupArray(dice.name("shared"), element, threads, True) for element in elements]
            if dice.has(Feature.ATOMICS):
                arrays.append(GroupArray(dice.name("shared"), self.atomic_type, threads, True, atomic=True))
        return arrays

    def body(self, scope: Scope) -> Lines:
        dice = self.dice
        lines = [
            "const Input& in = *static_cast<const Input*>(arguments.input);",
            "Output& out = *static_cast<Output*>(arguments.output);",
            "Scratch& scratch = *static_cast<Scratch*>(arguments.scratch);",
            f"const u32 rank = thread_rank(), group = group_number(), id = group * {self.threads} + rank;",
            "const u32 zero = arguments.zero;",
            "const u64 seed = in.seeds[id % 64];",
            "u32 trace = id * 0x9e3779b1 + u32(seed), uniform = arguments.words[0] + group * 77;",
        ]
        given = [Variable("id", U32, writable=False), Variable("seed", U64, writable=False), UNIFORM, TRACE]
        statements = Statements(dice, scope.extended(*given, *self.buffers()))
        declarations, variables = declare_locals(statements, local_types(dice, scope))
        for declare in self.program.kernel_locals:
            more, variable = declare(statements)
            declarations += more
            variables.append(variable)
        pointers, statements = statements.extended(*variables).declare_pointers(dice.randint(1, 2), lasting=True)
        lines += declarations + pointers

        arrays = self.group_arrays(scope)
        for tag, array in enumerate(arrays):
            lines += [array.declare(tag)] * array.in_shared_memory
            if not array.text.startswith("out."):
                lines += initialise(array, statements)

        if dice.has(Feature.BARRIERS):
            lines += ["barrier();", *Phases(dice, statements.scope, arrays).region(early_return)]
            last_uses = [array.whole() for array in arrays]
            size = dice.randint(1, 2)
        else:
            last_uses = [Variable(f"{array.text}[rank]", array.element) for array in arrays]
            size = dice.randint(1, 3) if self.program.families else dice.randint(5, 10)
        observed = [TRACE, *variables, *(Variable(f"{array.text}[rank]", array.element) for array in arrays[1:])]
        results = f"{self.output('results', U64, self.groups * self.threads, len(observed))}[id]"
        statements = statements.extended(*last_uses)
        lines += use_each_family(statements) + statements.region(size, early_return)
        return lines + [f"{results}[{i}] = {digest(v.type, v.text)};" for i, v in enumerate(observed)]

    def description(self) -> Lines:
        def extent(sizes: tuple[int, int, int]) -> str:
            return "{" + ", ".join(map(str, sizes)) + "}"

        fields = (
            f'{{"{each.name}", offsetof(Output, {each.name}), {each.element.bits // 8}, {each.row_length}}}'
            for each in self.outputs
        )
        needs_int64_atomics = self.dice.has(Feature.ATOMICS) and self.atomic_type.bits == 64
        members = [
            f"{self.seed}u, {self.number}, {{{extent(self.group_count)}, {extent(self.group_size)}}}",
            "sizeof(Input), sizeof(Output), sizeof(Scratch)",
            str(needs_int64_atomics).lower(),
            "fields, kernel, launch<kernel>",
        ]
        lines = [f"constexpr Field fields[] = {{{', '.join(fields)}}};"]
        if self.program.preparation:
            preparation = ["Input& in = *static_cast<Input*>(input);", *self.program.preparation]
            lines += braced("void prepare(u32 launch, void* input, Arguments& arguments)", preparation)
            members.append(f"prepare, {self.program.launches}")
        return [*lines, f"const Case test = {{{', '.join(members)}}};"]


def generate_kernel(seed: int, number: int, allowed: frozenset[Family] = frozenset()) -> Kernel:
    families = choose_families(f"{seed}/{number}", allowed)
    body = ["using differential::digest;", *KernelWriter(seed, number, families).write()]
    lines = [f"namespace k{number} {{", *body, f"}}  // namespace k{number}"]
    if Family.SECOND_FILE not in families:
        lines = ["namespace {", *lines, "}  // namespace"]
    heading = [f"// Families: {', '.join(families)}"] * bool(families)
    return Kernel(number, families, "\n".join([*heading, *lines, ""]))
