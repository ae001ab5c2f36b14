#!/usr/bin/env python3
"""Runs random kernels whose threads return, fail or skip collectives, and compares them with a model of the rules."""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
MASK = 2**32 - 1
GROUP_SIZES = (1, 7, 32, 45, 64, 70)
RUNS = 12

# Each has its C++, and what a thread gets from the values of the running threads, by rank in the group or subgroup.
COLLECTIVES = {
    "reduce({}, std::plus{{}})": lambda values, rank: sum(values.values()),
    "inclusive_scan({}, std::plus{{}})": lambda values, rank: sum(v for r, v in values.items() if r <= rank),
    "shuffle_down({}, 1)": lambda values, rank: values.get(rank + 1, values[rank]),
    "broadcast({})": lambda values, rank: values.get(0, values[rank]),
    "any({} % 5 == 0)": lambda values, rank: any(v % 5 == 0 for v in values.values()),
}

PROGRAM = """#include <weft/weft.hpp>
#include <unistd.h>
#include <cassert>
#include <cstdio>
#include <functional>
using u32 = std::uint32_t;
template <auto Kernel> void run(const weft::queue& q, u32 size, u32 a, u32 b) {
  alarm(SECONDS);  // Ends a launch that hangs.
  weft::buffer out(q, std::vector<u32>(size));
  try {
    q.launch<Kernel>(weft::threads(size, size), out.data(), a, b);
    for (const u32 value : q.read(out)) std::printf("%%u ", value);
    std::puts("");
  } catch (const weft::error& error) {
    std::puts(error.code() == weft::errc::kernel_failed ? "fails" : error.what());
  }
  std::fflush(stdout);
}
%s
int main() {
  const weft::queue q;
  std::printf("%%u\\n", q.device().limits().subgroup_size);
%s
}
"""


class Generator:
    """A statement is a tuple that starts with its kind. Expressions mean the same in C++ and in Python."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.sites = 0

    def condition(self, depth, varies):
        names = ["rank", "x", "(rank + a)", "(rank >> 5)"] if varies else ["a", "b", *(f"i{d}" for d in depth)]
        name, modulus = self.random.choice(names), self.random.randint(2, 9)
        return self.random.choice([f"{name} % {modulus} == 0", f"{name} % 64 > {self.random.randint(0, 50)}"])

    def block(self, loops, room):
        return [self.statement(loops, room) for _ in range(self.random.randint(1, 3) + room // 2)]

    def statement(self, loops, room):
        self.sites += 1
        kinds = ["mix", "return", "group", "subgroup", "barrier", "assert", "assert"] + ["if", "loop"] * min(room, 2)
        kind = self.random.choice(kinds + ["break"] * len(loops[:1]))
        varies = self.random.random() < 0.25
        if kind == "if":
            # In a loop, the block would not belong to any one turn, which the model cannot express.
            ending = [("return", "1")] * (self.random.random() < 0.2 and not loops)
            otherwise = self.block(loops, room - 1) if self.random.random() < 0.3 else []
            return kind, self.condition(loops, varies), self.block(loops, room - 1) + ending, otherwise
        if kind == "loop":
            bound = self.random.choice(["rank % 3", "(rank >> 5) + 1"] if varies else ["a % 4", "b % 3 + 1", "2"])
            return kind, f"i{self.sites}", bound, self.block([*loops, self.sites], room - 1)
        if kind in ("return", "break"):
            return kind, self.condition(loops, varies or kind == "return")
        if kind == "assert":
            return kind, f"(x + b) % {self.random.choice([97, 1009, 9973, 9973])} != 5"
        return kind, self.random.choice(list(COLLECTIVES)), self.sites


def to_cpp(block):
    lines = []
    for kind, *parts in block:
        match kind:
            case "mix":
                lines.append(f"x = x * 3 + {parts[1]};")
            case "return":
                lines.append(f"if ({parts[0]}) {{ out[rank] = x; return; }}")
            case "break":
                lines.append(f"if ({parts[0]}) break;")
            case "assert":
                lines.append(f"assert({parts[0]});")
            case "barrier":
                lines.append("weft::group::barrier();")
            case "if":
                lines.append(f"if ({parts[0]}) {{\n{to_cpp(parts[1])}\n}} else {{\n{to_cpp(parts[2])}\n}}")
            case "loop":
                lines.append(f"for (u32 {parts[0]} = 0; {parts[0]} < {parts[1]}; ++{parts[0]}) {{")
                lines.append(f"{to_cpp(parts[2])}\n}}")
            case _:
                lines.append(f"x += weft::{kind}::{parts[0].format('x')};")
    return "\n".join(lines)


class LaunchFails(Exception):
    pass


def interpret(block, names, turns=()):
    """One thread. It yields at each collective, and ends with "return", "break" or None."""
    for kind, *parts in block:
        ending = None
        if kind == "mix":
            names["x"] = (names["x"] * 3 + parts[1]) & MASK
        elif kind in ("return", "break"):
            ending = kind if eval(parts[0], names) else None
        elif kind == "assert":
            if not eval(parts[0].replace("(x + b)", f"((x + b) & {MASK})"), names):
                raise LaunchFails
        elif kind == "if":
            ending = yield from interpret(parts[1] if eval(parts[0], names) else parts[2], names, turns)
        elif kind == "loop":
            for turn in range(eval(parts[1], names)):
                names[parts[0]] = turn
                if ending := (yield from interpret(parts[2], names, (*turns, turn))):
                    break
            ending = ending if ending == "return" else None
        else:
            yield kind, *parts, turns
        if ending:
            return ending


def model(kernel, width, size, a, b):
    """What the program prints for one launch."""
    names = [{"rank": rank, "x": rank * 7 + a, "a": a, "b": b} for rank in range(size)]
    threads = [interpret(kernel, own) for own in names]
    teams = [("subgroup", range(first, min(first + width, size))) for first in range(0, size, width)]
    try:
        places = [next(thread, None) for thread in threads]
        while any(places):
            for scope, team in [*teams, ("group", range(size))]:
                waits = {places[rank] for rank in team} - {None}
                if len(waits) == 1 and ((place := waits.pop())[0] == "subgroup") == (scope == "subgroup"):
                    break
            else:
                raise LaunchFails
            values = {rank - team.start: names[rank]["x"] for rank in team if places[rank]}
            for member in values:
                rank = team.start + member
                if place[0] != "barrier":
                    names[rank]["x"] = (values[member] + COLLECTIVES[place[1]](values, member)) & MASK
                places[rank] = next(threads[rank], None)
    except LaunchFails:
        return "fails"
    return " ".join(str(own["x"]) for own in names)


def launches(seed):
    choices = random.Random(seed)
    return [(GROUP_SIZES[run % len(GROUP_SIZES)], choices.randrange(64), choices.randrange(64)) for run in range(RUNS)]


def source(kernels):
    functions = "\n".join(
        f"void kernel_{seed}(u32* out, u32 a, u32 b) {{\nconst u32 rank = weft::group::rank();\n"
        f"u32 x = rank * 7 + a;\n{to_cpp(kernel)}\nout[rank] = x;\n}}"
        for seed, kernel in kernels.items()
    )
    calls = "\n".join(f"  run<kernel_{seed}>(q, {n}, {a}, {b});" for seed in kernels for n, a, b in launches(seed))
    return PROGRAM % (functions, calls)


def differences(program, device, kernels):
    run = subprocess.run(program, env=os.environ | {"WEFT_DEVICE": device}, stdout=subprocess.PIPE, text=True)
    lines = iter(run.stdout.splitlines())
    width = int(next(lines))
    for seed, kernel in kernels.items():
        for launch in launches(seed):
            got, wanted = next(lines, "no result").strip(), model(kernel, width, *launch)
            if got != wanted:
                yield f"FAIL kernel {seed} on {device} with size, a, b = {launch}\n  got    {got}\n  wanted {wanted}"
            if got == "no result":
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft++", dest="compiler", type=Path, required=True)
    parser.add_argument("--first", type=int, default=0, help="the first kernel's seed")
    parser.add_argument("--kernels", type=int, default=10)
    parser.add_argument("--devices", nargs="+", help="by default all that are present")
    parser.add_argument("--targets", help="by default those of weft++")
    parser.add_argument("--program", type=Path, help="keep the program here, or run it if it exists")
    parser.add_argument("--seconds", type=int, default=120, help="a launch that takes longer counts as a hang")
    parser.add_argument("--only-if", help="skip unless this environment variable is set")
    options = parser.parse_args()
    if options.only_if and options.only_if not in os.environ:
        print(f"Skipped, since {options.only_if} is not set.")
        return SKIPPED
    kernels = {seed: Generator(seed).block([], 3) for seed in range(options.first, options.first + options.kernels)}
    if options.devices is None:
        listing = subprocess.check_output([options.compiler.with_name("weft"), "devices"], text=True)
        options.devices = re.findall(r"^(\w+(?::\d+)?): ", listing, re.MULTILINE)
    with tempfile.TemporaryDirectory() as folder:
        program = (options.program or Path(folder, "program")).resolve()
        if not program.exists():
            program.with_suffix(".cpp").write_text(source(kernels))
            targets = [f"--weft-targets={options.targets}"] if options.targets else []
            flags = ["-O1", "-s", "--weft-static-runtime", f"-DSECONDS={options.seconds}", *targets]
            subprocess.run([options.compiler, *flags, program.with_suffix(".cpp"), "-o", program], check=True)
        failures = [failure for device in options.devices for failure in differences(program, device, kernels)]
    print(*failures, f"{len(failures)} of {len(kernels) * RUNS * len(options.devices)} launches differ", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
