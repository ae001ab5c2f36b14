"""Compiles batches of kernels, and finds the ones that the compiler fails on."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from generator import Kernel
from sources import HARNESS, HARNESS_SOURCES, optimisation_of, translation_units

TIMEOUT_SECONDS = 60
TIMEOUT_SECONDS_PER_KERNEL = 10
CHIP_PREFIXES = {"sm_": "cuda", "gfx": "rocm", "x86-64": "cpu"}
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
# Random code has unused names and spare parentheses, assigns variables to themselves and truncates constants.
EXPECTED_WARNINGS = """unused unused-parameter unused-but-set-parameter parentheses-equality self-assign
    bitfield-constant-conversion"""
WARNINGS = ["-Wall", "-Wextra", "-Werror", *(f"-Wno-{name}" for name in EXPECTED_WARNINGS.split())]


class HostBuild(Enum):
    # Without optimisation the sanitizers see every operation.
    SANITIZED = ("-O0", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all")
    OPTIMISED = ("-O2",)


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
    targets: str  # for --weft-targets, or empty for all
    host_build: HostBuild | None  # or else the kernels are built for devices
    aarch64_runtime: Path | None = None  # the folder of a cross-built runtime

    def command_to_run(self, program: Path) -> list[str | Path]:
        return [*QEMU, program] if self.aarch64_runtime else [program]

    def invoke(self, *arguments: str | Path, kernels: int = 0) -> None:
        devices = "host" if self.host_build else self.targets
        for prefix, target in CHIP_PREFIXES.items():
            devices = devices.replace(prefix, target)
        command = [self.compiler, f"-I{HARNESS}", f'-DDIFFERENTIAL_TARGETS="{devices}"', *arguments]
        if self.targets:
            command.append(f"--weft-targets={self.targets}")
        if self.aarch64_runtime:
            command += ["--target=aarch64-linux-gnu", "--weft-static-runtime", f"-L{self.aarch64_runtime}"]
        command += [*WARNINGS, *self.host_build.value] if self.host_build else ["-w"]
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

    def compile_unit(self, text: str, source: Path, kernels: Sequence[Kernel]) -> Path:
        options = ["-fno-crash-diagnostics", "-fno-asynchronous-unwind-tables", f"-ffile-prefix-map={self.folder}/="]
        if not self.host_build:
            options.append(optimisation_of(kernels[0].number))
        source.write_text(text)
        try:
            self.invoke("-c", *options, source, "-o", source.with_suffix(".o"), kernels=len(kernels))
        finally:
            source.unlink()
        return source.with_suffix(".o")

    def compile_kernels(self, kernels: Sequence[Kernel]) -> Compiled:
        """Halves a batch that fails, down to single kernels."""
        stem = f"kernels_{kernels[0].number}_{kernels[-1].number}"
        try:
            units = enumerate(translation_units(kernels))
            return Compiled([self.compile_unit(text, self.folder / f"{stem}_{i}.cpp", kernels) for i, text in units])
        except BuildError as error:
            if len(kernels) == 1:
                return Compiled(failures={kernels[0].number: f"in the compiler: {error}"})
            first, second = (self.compile_kernels(half) for half in halves(kernels))
            return Compiled(first.objects + second.objects, first.failures | second.failures)

    def link(self, objects: list[Path], program: Path, *options: str, kernels: int) -> None:
        """A kernel that calls into another file is finished here."""
        self.invoke(*objects, *options, "-o", program, kernels=kernels)
        if not self.host_build and (not self.targets or "opencl" in self.targets.split(",")):
            self.check_opencl_spirv(program)

    def check_opencl_spirv(self, program: Path) -> None:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            dump = [self.compiler.with_name("weft"), "dump", program, "--target=opencl", f"--output-dir={folder}"]
            subprocess.run(dump, check=True, stdout=subprocess.DEVNULL)
            for module in Path(folder).glob("*.spv"):
                result = subprocess.run(["spirv-val", module], check=False, capture_output=True, text=True)
                if result.returncode != 0:
                    raise BuildError(f"the SPIR-V of {module.stem} is not valid: {result.stderr.strip()}")


def halves(kernels: Sequence[Kernel]) -> tuple[Sequence[Kernel], Sequence[Kernel]]:
    return kernels[: len(kernels) // 2], kernels[len(kernels) // 2 :]
