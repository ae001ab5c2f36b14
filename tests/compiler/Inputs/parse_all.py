"""Parses each source with the options that the build gives it, followed by this script's arguments."""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lint import CORES, ROOT, flags_of


def errors_of(entry: dict[str, str], *arguments: str | Path) -> str:
    # Linux's C library is in that folder too.
    flags = flags_of(entry["command"].replace("-isystem /usr/include ", ""))
    command = ["clang++", *flags, *sys.argv[1:], "-Qunused-arguments", *arguments]
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    return "" if result.returncode == 0 else result.stderr or f"{entry['file']} failed\n"


def is_of_plugin(entry: dict[str, str]) -> bool:
    return "weft_compiler.dir/cmake_pch" in entry["command"]


entries = json.loads((ROOT / "build/compile_commands.json").read_text())
# The runtime is not just parsed but built, and macOS builds none of the others.
left_out = [ROOT / "tests" / name for name in ("faults", "metal/stand_in", "rocm/interpreter", "rocm/stand_in")]
left_out += [ROOT / name for name in ("runtime", "bench/peers/cpu", "examples/cublas.cpp")]
# These need headers that are in Linux's own folder.
left_out += [ROOT / "tests/device" / name for name in ("eigen_test.cpp", "glm_test.cpp")]
left_out += [ROOT / "tests" / name for name in ("interop/dlpack_test.cpp", "manual/kernel_frames.cpp")]
left_out += [ROOT / name for name in ("bench/standard/report.cpp", "examples/heat.cpp", "examples/tensors")]
entries = [e for e in entries if e["file"].endswith(".cpp") and not any(map(Path(e["file"]).is_relative_to, left_out))]
with tempfile.NamedTemporaryFile(suffix=".pch") as header, ThreadPoolExecutor(CORES) as pool:

    def parse(entry: dict[str, str]) -> str:
        return errors_of(
            entry, *(["-include-pch", header.name] if is_of_plugin(entry) else []), "-fsyntax-only", entry["file"]
        )

    errors = errors_of(
        next(filter(is_of_plugin, entries)), "-xc++-header", ROOT / "compiler/llvm.hpp", "-o", header.name
    )
    sys.exit(errors or "".join(pool.map(parse, entries)) or 0)
