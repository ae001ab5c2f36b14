#!/usr/bin/env python3
"""Compares random kernels on every device, or the one that WEFT_DEVICE names, with the host."""

import argparse
import itertools
import lzma
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from batches import Report, compare_host_builds, run_batch
from builder import Builder, BuildError, HostBuild
from generator import Family, Kernel, generate_kernel
from sources import BATCH_SIZE, batch_of, write_program

SKIPPED = 77
LANGUAGE_PROGRAM_SIZE = 10
SKIP = re.compile(r"^SKIP seed \d+ kernel (\d+) ", re.MULTILINE)


def kernel_of(options: argparse.Namespace, number: int) -> Kernel:
    return generate_kernel(options.seed, number, options.language - options.without)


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
            kernel = kernel_of(self.options, number)
            message = "\n".join(f"FAIL seed {seed} kernel {number} {failure}".splitlines()[:20])
            if kernel.families:
                message += f"\n  it uses {', '.join(kernel.families)}"
            if keep:
                message += f"\n  kept as {write_program(keep, seed, kernel, message)}"
            print(message, flush=True)

    def read(self, report: Report) -> None:
        for line in report.output.splitlines():
            if line.startswith(("device ", "SKIP ")) and line not in self.notes:
                self.notes.add(line)
                print(line, flush=True)
        self.skipped.update(map(int, SKIP.findall(report.output)))
        self.fail(report.failures)


def link_portable_program(builder: Builder, objects: list[Path], folder: Path, kernels: int) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / "differential"
    builder.link(objects, program, "--weft-static-runtime", "-s", kernels=kernels)
    program.with_suffix(".xz").write_bytes(lzma.compress(program.read_bytes(), preset=2))
    return program


def family_list(text: str) -> frozenset[Family]:
    try:
        return frozenset(Family if text == "all" else map(Family, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not 'all', or a list of: {', '.join(Family)}") from None


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft++", dest="compiler", type=Path, required=True, metavar="PATH")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--kernels", type=int, required=True, metavar="N")
    parser.add_argument("--first", type=int, default=0, metavar="K", help="the number of the first kernel")
    for name, effect in [("--language", "use these families of constructs, or all"), ("--without", "but not these")]:
        parser.add_argument(name, type=family_list, default=frozenset(), metavar="LIST", help=effect)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    parser.add_argument("--jobs", type=int, default=cores, metavar="J")
    parser.add_argument("--targets", default="", metavar="LIST", help="compile for these, and run on their devices")
    parser.add_argument("--aarch64", type=Path, metavar="DIR", help="link the runtime there, and run under qemu")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="gets each failing kernel as a program")
    parser.add_argument("--only-if", metavar="VARIABLE", help=f"exit with {SKIPPED} unless the environment sets this")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--build-only", type=Path, metavar="DIR", help="link one program, to run elsewhere")
    mode.add_argument("--sanitize", action="store_true", help="check the generator: on the host, sanitized and at -O2")
    mode.add_argument("--source", type=Path, metavar="DIR", help="only write each kernel as a program")
    options = parser.parse_args()
    if min(options.seed, options.first) < 0 or min(options.kernels, options.jobs) < 1:
        parser.error("--seed and --first must be at least 0, and --kernels and --jobs at least 1")
    if options.without and not options.language - options.without:
        parser.error("--without must leave at least one of the families that --language names")
    return options


def make_builder(options: argparse.Namespace, folder: Path, host_build: HostBuild | None) -> Builder:
    folder = Path(tempfile.mkdtemp(dir=folder))
    return Builder(options.compiler, folder, options.targets, host_build, options.aarch64)


def run_all(options: argparse.Namespace, folder: Path, pool: ThreadPoolExecutor) -> int:
    builds: list[HostBuild | None] = [*HostBuild] if options.sanitize else [None]
    builders = [make_builder(options, folder, build) for build in builds]
    harnesses = list(pool.map(Builder.compile_harness, builders))
    numbers = range(options.first, options.first + options.kernels)
    # Each kernel's functions are possible callees in all the other kernels of its program.
    size = LANGUAGE_PROGRAM_SIZE if options.language and not options.build_only else BATCH_SIZE
    batches = [list(batch) for _, batch in itertools.groupby(numbers, lambda number: number // size)]
    verdicts = Verdicts(options)

    def generate(batch: list[int]) -> list[Kernel]:
        return [kernel_of(options, number) for number in batch]

    def run(batch: list[int]) -> Report:
        kernels = generate(batch)
        reports = [run_batch(builder, harness, kernels) for builder, harness in zip(builders, harnesses, strict=True)]
        return compare_host_builds(*reports) if options.sanitize else reports[0]

    if options.build_only:
        objects = list(harnesses)
        for compiled in pool.map(lambda batch: builders[0].compile_kernels(generate(batch)), batches):
            verdicts.fail(compiled.failures)
            objects += compiled.objects
        program = link_portable_program(builders[0], objects, options.build_only, options.kernels)
        print(f"{program} has batches {batch_of(numbers[0])} to {batch_of(numbers[-1])}")
    else:
        for report in pool.map(run, batches):
            verdicts.read(report)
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
            remark = f"Seed {options.seed}, kernel {number}."
            print(write_program(options.source, options.seed, kernel_of(options, number), remark))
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
