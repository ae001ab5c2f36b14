"""Builds and runs one batch of kernels, and reads what its program says of each."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from builder import Builder, BuildError, halves
from generator import Kernel
from sources import batch_of

# A failure lasts until the program's next line, since a driver's log may follow it.
FAILURE = re.compile(
    r"^FAIL seed \d+ kernel (\d+) (.*?)\n(?=FAIL |SKIP |RESULT |\d+ passed, )", re.MULTILINE | re.DOTALL
)
RESULT = re.compile(r"^RESULT seed \d+ kernel (\d+) on host: (\d+)$", re.MULTILINE)


@dataclass
class Report:
    failures: dict[int, str] = field(default_factory=dict)  # by the kernel's number
    output: str = ""

    def __add__(self, other: "Report") -> "Report":
        return Report(other.failures | self.failures, self.output + other.output)


def run_program(builder: Builder, program: Path, batch: int) -> Report:
    # Kernels that run once would only push useful ones out of the user's caches.
    environment = {"WEFT_CACHE_DIR": "", "POCL_CACHE_DIR": f"{program}_cache", **os.environ}
    command = builder.command_to_run(program)
    result = subprocess.run(command, check=False, capture_output=True, text=True, errors="replace", env=environment)
    program.unlink()
    shutil.rmtree(f"{program}_cache", ignore_errors=True)
    if result.returncode not in (0, 1) or not re.search(r"^\d+ passed, ", result.stdout, re.MULTILINE):
        raise BuildError(f"batch {batch} did not run: {result.stderr.strip()}")
    if result.returncode != 0:
        sys.stderr.write(result.stderr)
    failures: dict[int, str] = {}
    for number, failure in FAILURE.findall(result.stdout):
        earlier = failures.get(int(number))
        failures[int(number)] = f"{earlier}\n  and {failure}" if earlier else failure
    return Report(failures, result.stdout)


def run_batch(builder: Builder, harness: Path, kernels: Sequence[Kernel]) -> Report:
    """Halves a batch that does not link, if a kernel with a second file may be the cause."""
    compiled = builder.compile_kernels(kernels)
    refused = Report(compiled.failures)
    kernels = [kernel for kernel in kernels if kernel.number not in compiled.failures]
    if not kernels:
        return refused
    first = kernels[0].number
    program = builder.folder / f"batch_{first}"
    try:
        builder.link([harness, *compiled.objects], program, kernels=len(kernels))
    except BuildError as error:
        if not any(kernel.has_second_file for kernel in kernels):
            raise
        if len(kernels) == 1:
            return refused + Report({first: f"in the link step: {error}"})
        return sum((run_batch(builder, harness, half) for half in halves(kernels)), refused)
    finally:
        for file in compiled.objects:
            file.unlink(missing_ok=True)
    return refused + run_program(builder, program, batch_of(first))


def compare_host_builds(sanitized: Report, optimised: Report) -> Report:
    different = set(RESULT.findall(sanitized.output)) ^ set(RESULT.findall(optimised.output))
    problem = "on host: the generator is wrong: the results at -O0 and -O2 differ"
    return sanitized + optimised + Report({int(number): problem for number, _ in different})
