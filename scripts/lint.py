"""Checks the format of every source file and runs the linters. Run it as ./dev lint."""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
# What the build adds for its own sake, and clang-tidy cannot use.
BUILD_ONLY = ("-fpass-plugin=", "-fplugin=", "-Rpass=", "-Winvalid-pch")


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout


def sources(*patterns: str) -> list[str]:
    listed = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def flags_of(command: str) -> list[str]:
    """The options that decide how a file parses, without the precompiled header."""
    words = iter(shlex.split(command)[1:])
    flags = []
    for word in words:
        if word in ("-o", "-c", "-Xclang"):
            next(words)
        elif not word.startswith(BUILD_ONLY):
            flags.append(word)
    return flags


def flags_of_unbuilt(name: str) -> list[str]:
    """A user's options, with the input folders and the standard headers that a lit test's first RUN line names."""
    flags = ["-std=c++20", f"-I{ROOT}", f"-I{ROOT / 'include'}"]
    if run := re.search(r"^// RUN:.*", (ROOT / name).read_text(), re.MULTILINE):
        for option, folder in re.findall(r" (-I|-isystem) ?%inputs(\S*)", run[0]):
            flags.append(f"{option}{ROOT}/tests/compiler/Inputs{folder}")
        flags += re.findall(r"-stdlib=\S+", run[0])
        if "--weft-stdpar" in run[0]:
            flags += ["-DWEFT_STDPAR", f"-I{ROOT}/include/weft/stdpar/standard"]
    return flags


def precompiled_header_of(command: str) -> list[str]:
    """The options that load the build's precompiled header, if there is one. Parsing is most of clang-tidy's time."""
    words = shlex.split(command)
    if "-include-pch" not in words:
        return []
    header = words[words.index("-include-pch") + 2]
    return ["-include-pch", header] if Path(header).is_file() else []


def build_commands() -> dict[Path, str]:
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    return {Path(entry["file"]).resolve(): entry["command"] for entry in entries}


def content_key(name: str, flags: list[str], setup: str) -> str:
    """Covers the file, the project's headers that it includes, and how it is checked."""
    rule = output_of("clang++", *flags, "-MM", "-MT", "target", name).replace("\\\n", " ")
    digest = hashlib.sha256(" ".join([setup, name, *flags]).replace(str(ROOT), "").encode())
    for path in shlex.split(rule)[1:]:
        digest.update((ROOT / path).read_bytes())
    return digest.hexdigest()


def tidy_all(cache: Path) -> bool:
    cache.mkdir(parents=True, exist_ok=True)
    configurations = [(ROOT / name).read_text() for name in sources("*.clang-tidy")]
    setup = output_of("clang-tidy", "--version").splitlines()[0] + "".join(configurations)
    commands = build_commands()

    def tidy(name: str) -> bool:
        # Files that the build does not compile itself, such as lit's, are compiled as a user's would be.
        built = commands.get(ROOT / name, "")
        flags = flags_of(built) if built else flags_of_unbuilt(name)
        passed_before = cache / content_key(name, flags, setup)
        if passed_before.exists():
            return True
        command = ["clang-tidy", "--quiet", name, "--", *flags, *precompiled_header_of(built)]
        result = subprocess.run(command, cwd=ROOT, check=False, capture_output=True, text=True)
        if result.returncode == 0:
            passed_before.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(CORES) as pool:
        results = list(pool.map(tidy, sources("*.cpp")))
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="remembers the files that passed clang-tidy")
    parser.add_argument("--fix", action="store_true", help="first reformat files and generate the API reference")
    options = parser.parse_args()

    python = sources("*.py")
    commands = [
        [
            "clang-format",
            *(["-i"] if options.fix else ["--dry-run", "-Werror"]),
            *sources("*.cpp", "*.hpp", "*.cu", "*.cuh", "*.h", "*.inc"),
        ],
        ["ruff", "format", "--quiet", "--no-cache", *([] if options.fix else ["--diff"]), *python],
        ["ruff", "check", "--quiet", "--no-cache", *python],
        ["mypy", "--cache-dir", str(options.cache / "mypy"), *(n for n in python if not n.startswith("tests/"))],
        ["shellcheck", "dev", ".ci/run", *sources("*.sh")],
    ]
    if shutil.which("actionlint"):
        commands.append(["actionlint", *sources(".github/workflows/*")])
    else:
        print("skipped the workflows: actionlint is not installed")
    failed = [command[0] for command in commands if subprocess.run(command, cwd=ROOT, check=False).returncode != 0]
    reference = [sys.executable, "scripts/api_reference.py", *([] if options.fix else ["--check"])]
    if subprocess.run(reference, cwd=ROOT, check=False).returncode != 0:
        failed.append("API reference")
    if not tidy_all(options.cache):
        failed.append("clang-tidy")
    print(f"lint failed: {', '.join(failed)}" if failed else "lint passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
