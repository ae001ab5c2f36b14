"""Weft's runtime as a port of Emscripten's, which compiles it on first use and keeps it in its cache."""

import hashlib
from pathlib import Path
from typing import Any

LICENSE = "as Weft"
# This file is in lib/weft-web/runtime/web. In a build folder, `runtime` is a link, which must not be followed.
ROOT = Path(__file__).parents[2]
INCLUDE = ROOT.parents[1] / "include"

FOLDERS = ["api", "core", "cuda_api", "exchange", "launch", "memory", "textures", "web", "backends/webgpu"]
SINGLE_FILES = ["backends/common/watchdog.cpp", "backends/cuda/driver.cpp"]  # The CUDA dialect names that driver.
# runtime/web has these files' counterparts.
REPLACED = {"background_work.cpp"}

FLAGS = ["-std=c++20", "-Os", "-g0", "-sMEMORY64", "-sSTRICT", "-fwasm-exceptions", "-Wno-experimental"]
FLAGS += ["-Wno-version-check", "-fno-lto", "-Wno-error", "-Xclang", "-fexperimental-strict-floating-point"]
# Precompiling these halves the time.
COMMON_HEADERS = ["algorithm", "chrono", "condition_variable", "deque", "filesystem", "functional", "map", "thread"]


def sources() -> list[Path]:
    found = [path for folder in FOLDERS for path in (ROOT / "runtime" / folder).glob("*.cpp")]
    found += (ROOT / "contract").glob("**/*.cpp")
    found += [ROOT / "runtime" / name for name in SINGLE_FILES]
    return sorted(path for path in found if path.name not in REPLACED and not path.name.startswith("native"))


def library_name() -> str:
    headers = [*(ROOT / "runtime").glob("**/*.hpp"), *(ROOT / "contract").glob("**/*.hpp")]
    headers += [path for path in (INCLUDE / "weft").glob("**/*") if path.is_file()]
    digest = hashlib.sha256()
    for path in [Path(__file__), *sources(), *sorted(headers)]:
        digest.update(path.read_bytes())
    return f"libweft-{digest.hexdigest()[:16]}.a"


def get(ports: Any, settings: Any, shared: Any) -> list[str]:  # noqa: ANN401
    def build(library: str) -> None:
        header = Path(ports.get_build_dir(), "weft", "standard.hpp")
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS))
        shared.check_call(
            [shared.EMXX, *FLAGS, "-Xclang", "-fno-pch-timestamp", "-c", str(header), "-o", f"{header}.pch"]
        )
        names = [str(path.relative_to(ROOT)) for path in sources()]
        flags = [*FLAGS, "-include-pch", f"{header}.pch"]
        ports.build_port(str(ROOT), library, "weft", includes=[str(INCLUDE)], flags=flags, srcs=names)

    if settings.PTHREADS:
        shared.exit_with_error("a program with Weft has one thread in a web page, so it cannot be built with -pthread")
    return [shared.cache.get_lib(library_name(), build, what="port")]


def clear(ports: Any, settings: Any, shared: Any) -> None:  # noqa: ANN401
    shared.cache.erase_lib(library_name())


def linker_setup(ports: Any, settings: Any) -> None:  # noqa: ANN401
    settings.REQUIRED_EXPORTS += ["weft_web_main"]
    # Clang has optimised the code already. From -O2 on the link would run Binaryen too, and conda-forge's is too old.
    settings.OPT_LEVEL = min(settings.OPT_LEVEL, 1)
    settings.SHRINK_LEVEL = 0
    settings.MINIFY_WASM_IMPORTS_AND_EXPORTS = settings.MINIFY_WASM_IMPORTED_MODULES = False
