"""Compiles WGSL with Chromium's Tint, which refuses much that wgpu-native's naga takes."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from browser import chromium, require_tools, serve, skip_unless_full

OPEN_DEVICE = """async () => {
  const adapter = await navigator.gpu.requestAdapter();
  window.device = await adapter.requestDevice({requiredFeatures: ['subgroups']});
}"""

COMPILE = """async (shaders) => Promise.all(shaders.map(async (code) => {
  device.pushErrorScope('validation');
  const module = device.createShaderModule({code});
  const [refusal, {messages}] = await Promise.all([device.popErrorScope(), module.getCompilationInfo()]);
  const lines = code.split('\\n');
  const errors = messages.filter((each) => each.type != 'warning').map((each) =>
      `${each.lineNum}:${each.linePos}: ${each.type}: ${each.message}\\n    ${lines[each.lineNum - 1]?.trim()}`);
  return refusal && errors.length == 0 ? [refusal.message] : refusal ? errors : [];
}))"""

# A lost device reports no errors, so each batch ends with this.
WRONG = "@compute @workgroup_size(1) fn main() { let x: f64 = 1; }"
BATCH = 32


def refusals(shaders):
    """Yields each file that Tint refuses, with its messages."""
    with tempfile.TemporaryDirectory() as empty, serve(empty) as address, chromium() as browser:
        page = browser.new_page()
        page.goto(address)
        page.evaluate(OPEN_DEVICE)
        for first in range(0, len(shaders), BATCH):
            batch = shaders[first : first + BATCH]
            *results, control = page.evaluate(COMPILE, [*(path.read_text() for path in batch), WRONG])
            if not control:
                sys.exit(f"Tint has stopped answering, at {batch[0]} or one of the next files")
            yield from ((path, errors) for path, errors in zip(batch, results, strict=True) if errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help=".wgsl files, or folders to search for them")
    parser.add_argument("--dump-with", metavar="WEFT", help="the paths are programs, whose shaders this command writes")
    parser.add_argument("--only-if-full", action="store_true", help="skip unless WEFT_FULL_TESTS is set")
    options = parser.parse_args()
    if options.only_if_full:
        skip_unless_full()
    require_tools()

    with tempfile.TemporaryDirectory() as dumped:
        paths = options.paths
        if options.dump_with:
            paths = [Path(dumped) / f"{number}-{program.name}" for number, program in enumerate(paths)]
            for program, folder in zip(options.paths, paths, strict=True):
                command = [options.dump_with, "dump", program, "--target=webgpu", f"--output-dir={folder}"]
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        found = [file for path in paths for file in (sorted(path.rglob("*.wgsl")) if path.is_dir() else [path])]
        shaders = list({hash(file.read_bytes()): file for file in found}.values())
        if not shaders:
            sys.exit("there are no shaders to check")
        refused = 0
        for path, errors in refusals(shaders):
            refused += 1
            print("\n".join(f"{path}:{error}" for error in errors), flush=True)
    print(f"Tint takes {len(shaders) - refused} of {len(shaders)} different shaders")
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
