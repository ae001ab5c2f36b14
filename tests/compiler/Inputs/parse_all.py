"""Parses each source with the options that the build gives it, followed by this script's arguments."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lint import CORES, ROOT, flags_of


def is_wanted(entry: dict[str, str]) -> bool:
    """The runtime is built for macOS in earnest."""
    return entry["file"].endswith(".cpp") and not Path(entry["file"]).is_relative_to(ROOT / "runtime")


def errors_in(entry: dict[str, str]) -> str:
    # Linux's C library is in that folder too.
    flags = flags_of(entry["command"].replace("-isystem /usr/include ", ""))
    command = ["clang++", *flags, *sys.argv[1:], "-fsyntax-only", entry["file"]]
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    return "" if result.returncode == 0 else result.stderr or f"{entry['file']} failed\n"


entries = json.loads((ROOT / "build/compile_commands.json").read_text())
with ThreadPoolExecutor(CORES) as pool:
    errors = "".join(pool.map(errors_in, filter(is_wanted, entries)))
sys.exit(errors or 0)
