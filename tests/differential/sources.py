"""Puts generated kernels into translation units and stand-alone programs."""

from collections.abc import Sequence
from pathlib import Path

from generator import Kernel

HARNESS = Path(__file__).resolve().parent / "harness"
HARNESS_HEADERS = ["case.hpp", "host_grid.hpp", "support.hpp", "comparison.hpp"]
HARNESS_SOURCES = ["host_grid.cpp", "comparison.cpp", "main.cpp"]
BATCH_SIZE = 50


def batch_of(number: int) -> int:
    return number // BATCH_SIZE


def optimisation_of(number: int) -> str:
    """Weft gets different IR from Clang at -O0, and the host's result then owes nothing to the optimiser."""
    return "-O0" if batch_of(number) % 4 == 3 else "-O1"


def in_namespace(parts: Sequence[str]) -> str:
    return "\n".join(["namespace differential {\n", *parts, "}  // namespace differential\n"])


def registration(kernels: Sequence[Kernel]) -> str:
    """The kernels are all of one batch."""
    cases = ", ".join(f"&k{kernel.number}::test" for kernel in kernels)
    return (
        f"const Case* const cases[] = {{{cases}}};\n"
        f"const Registration registration({batch_of(kernels[0].number)}, cases);\n"
    )


def translation_units(kernels: Sequence[Kernel]) -> list[str]:
    """One file, and a second for the kernels that have one."""
    include = f'#include "{"language" if any(kernel.families for kernel in kernels) else "support"}.hpp"\n\n'
    units = [include + in_namespace([*(kernel.text for kernel in kernels), registration(kernels)])]
    if divided := [kernel.text for kernel in kernels if kernel.has_second_file]:
        units.append("#define SECOND_FILE\n" + include + in_namespace(divided))
    return units


def pasted(names: list[str]) -> str:
    lines = (line for name in names for line in (HARNESS / name).read_text().splitlines(keepends=True))
    return "".join(line for line in lines if not line.startswith(('#include "', "#pragma once")))


def write_program(folder: Path, seed: int, kernel: Kernel, remark: str) -> Path:
    """One kernel and the harness, in a file that needs no other."""
    compiler = f"weft++ -w {optimisation_of(kernel.number)}"
    command = f"{compiler} THIS_FILE"
    rest = in_namespace([registration([kernel])]) + pasted(HARNESS_SOURCES)
    if kernel.has_second_file:
        command = f"{compiler} -DSECOND_FILE -c THIS_FILE -o second.o && {command} second.o"
        rest = f"#ifndef SECOND_FILE\n{rest}#endif\n"
    heading = "".join(f"// {line}\n" for line in [*remark.splitlines(), "", f"{command} && ./a.out"])
    headers = pasted(HARNESS_HEADERS + ["language.hpp"] * bool(kernel.families))
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / f"seed{seed}_kernel{kernel.number}.cpp"
    program.write_text("\n".join([heading, headers, in_namespace([kernel.text]), rest]))
    return program
