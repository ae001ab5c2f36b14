"""Classes with virtual functions and multiple or virtual inheritance, `dynamic_cast` and `typeid`.

`Left` and `Right` derive from `Root`, and `Side` from nothing. `Joined` derives from `Left`, from `Side`, and in a
diamond from `Right` too.
"""

from dataclasses import replace

from generator.cxx_types import constant
from generator.families import Family
from generator.flow import Lines, braced
from generator.functions import parameter_list, random_helper, value_type
from generator.language.bodies import function_body, in_kernel, observe
from generator.program import Program
from generator.scope import Scope, Variable
from generator.statements import Statements, Writer

CONCRETE = ["Left", "Right", "Joined"]


class Hierarchy:
    def __init__(self, program: Program, scope: Scope) -> None:
        self.program, self.scope = program, scope
        self.dice = dice = program.dice
        self.signature = random_helper(dice, scope)
        self.parameters = parameter_list(self.signature, scope.window)
        self.diamond = dice.chance(0.5)
        joined = ["Left", "Side", *["Right"] * self.diamond]
        dice.shuffle(joined)
        root = ["virtual Root" if self.diamond or dice.chance(0.2) else "Root"]
        self.bases = {"Root": [], "Side": [], "Left": root, "Right": root, "Joined": joined}
        self.fields = {name: Variable(dice.name("m"), value_type(dice, scope)) for name in self.bases}
        self.from_host = dice.choice(CONCRETE)

    def define(self) -> None:
        for name, bases in self.bases.items():
            field = self.fields[name]
            members = [f"{field.type} {field.text} = {constant(self.dice, field.type)};", *self.methods(name)]
            head = f"struct {name} : {', '.join(bases)}" if bases else f"struct {name}"
            self.program.declarations += braced(head, members, ";")
        self.program.input_members.append(f"{self.from_host} object;")
        self.program.preparation.append(f"new (&in.object) {self.from_host};")

    def methods(self, name: str) -> Lines:
        """Constructors and destructors make virtual calls, which see the object as one of their own class."""
        dice, result, field = self.dice, self.signature.result, self.fields[name]
        tag = dice.getrandbits(16)
        if name == "Side":
            return [f"virtual u32 side() const {{ return {tag}; }}"]
        if name == "Root":
            return [
                "u32 history = 0;",
                "u32* log = nullptr;",
                "virtual ~Root() = default;",
                "virtual u32 tag() const = 0;",
                "virtual void change(u32 by) { history += by; }",
                f"virtual {result} visit({self.parameters}) const = 0;",
                *["virtual u32 bounce(const Root& other, u32 depth) const = 0;"] * self.program.has(Family.RECURSION),
                "void note() { history = history * 5 + tag(); }",
            ]
        lines = [
            f"{name}() {{ note(); }}",
            f"~{name}() override {{ note(); if (log != nullptr) *log ^= history; }}",
            f"u32 tag() const override {{ return {tag} + folded(digest({field.text})); }}",
        ]
        if name == "Joined":
            lines.append(f"u32 side() const override {{ return history + {tag}; }}")
        # In a diamond, two overriders need a third that is final.
        needed = name != "Joined" or self.diamond
        if (name == "Joined" and self.diamond) or dice.chance(0.6):
            base = "Left" if name == "Joined" else "Root"
            lines.append(f"void change(u32 by) override {{ {base}::change(by ^ tag()); }}")
        if needed or dice.chance(0.5):
            lines.append(f"{result} visit({self.parameters}) const override;")
            given = [replace(each, writable=False) for each in (field, self.fields["Root"])]
            body = function_body(dice, self.scope, self.signature, given)
            self.program.method(f"{result} {name}::visit({self.parameters}) const", body)
        if needed and self.program.has(Family.RECURSION):
            lines.append("u32 bounce(const Root& other, u32 depth) const override;")
            body = [f"return depth == 0 ? history : other.bounce(*this, depth - 1) * {tag | 1} + depth;"]
            self.program.method(f"u32 {name}::bounce(const Root& other, u32 depth) const", body)
        return lines

    def objects(self, statements: Statements, pointer: str) -> Lines:
        """Makes `pointer` point to an object of a class that is chosen at run time."""
        dice, condition = self.dice, statements.expressions.condition(0)
        first, second = dice.sample(["Joined", dice.choice(["Left", "Right"])], 2)
        a, b = dice.name("object"), dice.name("object")
        if self.program.has(Family.HEAP) and dice.chance(0.7):
            return [
                f"const std::unique_ptr<Root> {a}({condition} ? static_cast<Root*>(new {first}) : new {second});",
                f"Root* const {pointer} = {a}.get();",
            ]
        choice = f"Root* const {pointer} = {condition} ? static_cast<Root*>(&{a}) : &{b};"
        return [f"{first} {a};", f"{second} {b};", choice]

    def inspect(self, seen: str) -> str:
        target = self.dice.choice([*CONCRETE, "Side"])
        use = "cast->side()" if target == "Side" else f"cast->{self.fields[target].text}"
        cast = f"if (const auto* cast = dynamic_cast<const {target}*>({seen})) {observe(use)}"
        others = [
            f"typeid(*{seen}) == typeid({self.dice.choice(CONCRETE)})",
            f"dynamic_cast<const void*>({seen}) == {seen}",
        ]
        return self.dice.choice([cast, cast, cast, *map(observe, others)])

    def statement(self, statements: Statements) -> Lines:
        dice, expressions, root = self.dice, statements.expressions, self.fields["Root"]
        pointer, seen = dice.name("root"), dice.name("seen")
        lines = [*self.objects(statements, pointer), f"{pointer}->{root.text} = {expressions.value(root.type, 0)};"]
        lines += [f"{pointer}->log = &trace;"] * dice.chance(0.5)
        lines.append(f"{pointer}->change({expressions.number()});")
        from_host = in_kernel(statements) and dice.chance(0.5)
        source = f"{expressions.condition(0)} ? static_cast<const Root*>(&in.object) : " * from_host + pointer
        lines.append(f"const Root* const {seen} = {source};")
        lines += statements.call_to(replace(self.signature, name=f"{seen}->visit"))
        lines += [self.inspect(seen) for _ in range(dice.randint(0, 2))]
        if self.program.has(Family.RECURSION):
            lines.append(observe(f"{seen}->bounce(*{pointer}, {expressions.number()} % 9)"))
        return braced("", [*lines, observe(f"{seen}->history")])


def define(program: Program, scope: Scope) -> Writer:
    hierarchy = Hierarchy(program, scope)
    hierarchy.define()
    return hierarchy.statement
