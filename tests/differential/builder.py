"""Compiles batches of kernels, and finds the ones that the compiler fails on."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sources import HARNESS, HARNESS_SOURCES, optimisation_of, translation_unit

TIMEOUT_SECONDS = 60
TIMEOUT_SECONDS_PER_KERNEL = 10
CHIP_PREFIXES = {"sm_": "cuda", "gfx": "rocm", "x86-64": "cpu"}
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


class BuildError(Exception):
    pass


@dataclass
class Compiled:
    objects: list[Path] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)  # by the kernel's number


@dataclass
class Builder:
    compiler: Path
    folder: Path
    seed: int
    targets: str  # for --weft-targets, or empty for all
    sanitize: bool
    aarch64_runtime: Path | None = None  # the folder of a cross-built runtime

    def command_to_run(self, program: Path) -> list[str | Path]:
        return [*QEMU, program] if self.aarch64_runtime else [program]

    def invoke(self, *arguments: str | Path, kernels: int = 0) -> None:
        devices = "host" if self.sanitize else self.targets
        for prefix, target in CHIP_PREFIXES.items():
            devices = devices.replace(prefix, target)
        command = [self.compiler, "-w", f"-I{HARNESS}", f'-DDIFFERENTIAL_TARGETS="{devices}"', *arguments]
        if self.targets:
            command.append(f"--weft-targets={self.targets}")
        if self.aarch64_runtime:
            command += ["--target=aarch64-linux-gnu", "--weft-static-runtime", f"-L{self.aarch64_runtime}"]
        if self.sanitize:
            command += ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
        seconds = TIMEOUT_SECONDS + TIMEOUT_SECONDS_PER_KERNEL * kernels
        try:
            result = subprocess.run(
                command, check=False, capture_output=True, text=True, errors="replace", timeout=seconds
            )
        except subprocess.TimeoutExpired:
            raise BuildError(f"no result in {seconds} seconds") from None
        if result.returncode != 0:
            raise BuildError(result.stderr.strip() or f"exit status {result.returncode}")

    def compile_harness(self) -> Path:
        source = self.folder / "harness.cpp"
        source.write_text("".join(f'#include "{name}"\n' for name in HARNESS_SOURCES))
        self.invoke("-c", source, "-o", source.with_suffix(".o"), kernels=10)
        return source.with_suffix(".o")

    def compile_kernels(self, numbers: Sequence[int]) -> Compiled:
        """Halves a batch that fails, down to single kernels."""
        source = self.folder / f"kernels_{numbers[0]}_{numbers[-1]}.cpp"
        source.write_text(translation_unit(self.seed, numbers))
        # Without optimisation the sanitizers see every operation.
        level = "-O0" if self.sanitize else optimisation_of(numbers[0])
        options = [
            level,
            "-fno-crash-diagnostics",
            "-fno-asynchronous-unwind-tables",
            f"-ffile-prefix-map={self.folder}/=",
        ]
        try:
            self.invoke("-c", *options, source, "-o", source.with_suffix(".o"), kernels=len(numbers))
        except BuildError as error:
            if len(numbers) == 1:
                return Compiled(failures={numbers[0]: f"in the compiler: {error}"})
            first, second = (self.compile_kernels(half) for half in halves(numbers))
            return Compiled(first.objects + second.objects, first.failures | second.failures)
        finally:
            source.unlink()
        return Compiled(objects=[source.with_suffix(".o")])

    def link(self, objects: list[Path], program: Path, *options: str) -> None:
        self.invoke(*objects, *options, "-o", program, kernels=len(objects))


def halves(numbers: Sequence[int]) -> tuple[Sequence[int], Sequence[int]]:
    return numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
