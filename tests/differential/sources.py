"""Puts generated kernels into translation units and stand-alone programs."""

from collections.abc import Sequence
from pathlib import Path

from generator import generate_kernel

HARNESS = Path(__file__).resolve().parent / "harness"
HARNESS_HEADERS = ["case.hpp", "host_grid.hpp", "support.hpp", "comparison.hpp"]
HARNESS_SOURCES = ["host_grid.cpp", "comparison.cpp", "main.cpp"]
BATCH_SIZE = 50


def batch_of(number: int) -> int:
    return number // BATCH_SIZE


def optimisation_of(number: int) -> str:
    """Weft gets different IR from Clang at -O0, and the host's result then owes nothing to the optimiser."""
    return "-O0" if batch_of(number) % 4 == 3 else "-O1"


def kernels_text(seed: int, numbers: Sequence[int]) -> str:
    """The kernels are all of one batch."""
    cases = ", ".join(f"&k{number}::test" for number in numbers)
    return "\n".join(
        [
            "namespace differential {\nnamespace {\n",
            *(generate_kernel(seed, number) for number in numbers),
            f"const Case* const cases[] = {{{cases}}};",
            f"const Registration registration({batch_of(numbers[0])}, cases);",
            "\n}  // namespace\n}  // namespace differential\n",
        ]
    )


def translation_unit(seed: int, numbers: Sequence[int]) -> str:
    return '#include "support.hpp"\n\n' + kernels_text(seed, numbers)


def pasted(names: list[str]) -> str:
    lines = (line for name in names for line in (HARNESS / name).read_text().splitlines(keepends=True))
    return "".join(line for line in lines if not line.startswith(('#include "', "#pragma once")))


def write_program(folder: Path, seed: int, number: int, remark: str) -> Path:
    """One kernel and the harness, in a file that needs no other."""
    remarks = [*remark.splitlines(), "", f"weft++ -w {optimisation_of(number)} THIS_FILE && ./a.out"]
    heading = "".join(f"// {line}\n" for line in remarks)
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / f"seed{seed}_kernel{number}.cpp"
    parts = [heading, pasted(HARNESS_HEADERS), kernels_text(seed, [number]), pasted(HARNESS_SOURCES)]
    program.write_text("\n".join(parts))
    return program
