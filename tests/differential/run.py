#!/usr/bin/env python3
"""Compares random kernels on every device, or the one that WEFT_DEVICE names, with the host."""

import argparse
import itertools
import lzma
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from builder import Builder, BuildError, Compiled
from sources import batch_of, write_program

SKIPPED = 77
# A failure lasts until the program's next line, since a driver's log may follow it.
FAILURE = re.compile(r"^FAIL seed \d+ kernel (\d+) (.*?)\n(?=FAIL |SKIP |\d+ passed, )", re.MULTILINE | re.DOTALL)
SKIP = re.compile(r"^SKIP seed \d+ kernel (\d+) ", re.MULTILINE)


@dataclass
class Verdicts:
    options: argparse.Namespace
    failed: set[int] = field(default_factory=set)
    skipped: set[int] = field(default_factory=set)  # on at least one device
    notes: set[str] = field(default_factory=set)

    def fail(self, failures: dict[int, str]) -> None:
        seed, keep = self.options.seed, self.options.keep
        for number, failure in failures.items():
            self.failed.add(number)
            message = "\n".join(f"FAIL seed {seed} kernel {number} {failure}".splitlines()[:20])
            if keep:
                message += f"\n  kept as {write_program(keep, seed, number, message)}"
            print(message, flush=True)

    def read(self, output: str) -> None:
        for line in output.splitlines():
            if line.startswith(("device ", "SKIP ")) and line not in self.notes:
                self.notes.add(line)
                print(line, flush=True)
        self.skipped.update(map(int, SKIP.findall(output)))
        failures: dict[int, str] = {}
        for number, failure in FAILURE.findall(output):
            earlier = failures.get(int(number))
            failures[int(number)] = f"{earlier}\n  and {failure}" if earlier else failure
        self.fail(failures)


def run_batch(builder: Builder, harness: Path, numbers: list[int]) -> tuple[Compiled, str]:
    compiled = builder.compile_kernels(numbers)
    if not compiled.objects:
        return compiled, ""
    program = builder.folder / f"batch_{numbers[0]}"
    builder.link([harness, *compiled.objects], program)
    # Kernels that run once would only push useful ones out of the user's caches.
    environment = {"WEFT_CACHE_DIR": "", "POCL_CACHE_DIR": f"{program}_cache", **os.environ}
    command = builder.command_to_run(program)
    result = subprocess.run(command, check=False, capture_output=True, text=True, errors="replace", env=environment)
    for file in (program, *compiled.objects):
        file.unlink()
    shutil.rmtree(f"{program}_cache", ignore_errors=True)
    if result.returncode not in (0, 1):
        raise BuildError(f"batch {batch_of(numbers[0])} did not run: {result.stderr.strip()}")
    if result.returncode != 0:
        sys.stderr.write(result.stderr)
    return compiled, result.stdout


def link_portable_program(builder: Builder, objects: list[Path], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / "differential"
    builder.link(objects, program, "--weft-static-runtime", "-s")
    program.with_suffix(".xz").write_bytes(lzma.compress(program.read_bytes(), preset=2))
    return program


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft++", dest="compiler", type=Path, required=True, metavar="PATH")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--kernels", type=int, required=True, metavar="N")
    parser.add_argument("--first", type=int, default=0, metavar="K", help="the number of the first kernel")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    parser.add_argument("--jobs", type=int, default=cores, metavar="J")
    parser.add_argument("--targets", default="", metavar="LIST", help="compile for these, and run on their devices")
    parser.add_argument("--aarch64", type=Path, metavar="DIR", help="link the runtime there, and run under qemu")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="gets each failing kernel as a program")
    parser.add_argument("--only-if", metavar="VARIABLE", help=f"exit with {SKIPPED} unless the environment sets this")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--build-only", type=Path, metavar="DIR", help="link one program, to run elsewhere")
    mode.add_argument("--sanitize", action="store_true", help="check the generator: run only the host side, sanitized")
    mode.add_argument("--source", type=Path, metavar="DIR", help="only write each kernel as a program")
    options = parser.parse_args()
    if min(options.seed, options.first) < 0 or min(options.kernels, options.jobs) < 1:
        parser.error("--seed and --first must be at least 0, and --kernels and --jobs at least 1")
    return options


def run_all(options: argparse.Namespace, folder: Path, pool: ThreadPoolExecutor) -> int:
    builder = Builder(options.compiler, folder, options.seed, options.targets, options.sanitize, options.aarch64)
    numbers = range(options.first, options.first + options.kernels)
    batches = [list(batch) for _, batch in itertools.groupby(numbers, batch_of)]
    harness = builder.compile_harness()
    verdicts = Verdicts(options)
    if options.build_only:
        objects = [harness]
        for compiled in pool.map(builder.compile_kernels, batches):
            verdicts.fail(compiled.failures)
            objects += compiled.objects
        program = link_portable_program(builder, objects, options.build_only)
        print(f"{program} has batches {batch_of(numbers[0])} to {batch_of(numbers[-1])}")
    else:
        for compiled, output in pool.map(lambda batch: run_batch(builder, harness, batch), batches):
            verdicts.fail(compiled.failures)
            verdicts.read(output)
    failed, skipped = len(verdicts.failed), len(verdicts.skipped - verdicts.failed)
    outcome = "built" if options.build_only else "passed"
    print(f"{options.kernels - failed - skipped} {outcome}, {failed} failed, {skipped} skipped on some device")
    return 1 if failed else 0


def main() -> int:
    options = parse_options()
    if options.only_if and os.environ.get(options.only_if, "") in ("", "0"):
        print(f"set {options.only_if}=1 to run this")
        return SKIPPED
    if options.source:
        for number in range(options.first, options.first + options.kernels):
            print(write_program(options.source, options.seed, number, f"Seed {options.seed}, kernel {number}."))
        return 0
    with tempfile.TemporaryDirectory(prefix="weft-differential-") as folder:
        pool = ThreadPoolExecutor(options.jobs)
        try:
            return run_all(options, Path(folder), pool)
        except (BuildError, OSError) as error:
            print(error, file=sys.stderr)
            return 2
        finally:
            pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    sys.exit(main())
