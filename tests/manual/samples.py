"""Takes the code samples out of the manual, and runs them.

usage: samples.py extract FOLDER    writes the fragments, for the frames in this folder to include
       samples.py list              prints the pages that have programs or commands to run
       samples.py run BUILD PAGE    runs a page's programs and commands

A code block is tested according to its language:
- One that starts with a file name in a comment is written to that file, for the commands that follow it.
- Any other `cpp` block is a fragment, which a frame in this folder must include.
- An `sh` block is run. Each command must succeed, unless it ends with the comment "# fails", and then it must fail.
- An `output` block must be part of what the last `sh` block printed, apart from white space.
- `console`, `llvm`, `text` and `yaml` blocks, and those with no language, are not run.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from pages import CODE_BLOCK, ROOT, pages_with_samples

HERE = Path(__file__).resolve().parent
FILE_NAME = re.compile(r"(?://|#|/\*) ([\w.]+\.\w+)(?: \*/)?\n")
FAILING_COMMAND = re.compile(r"^(.*\S) +# fails$", re.MULTILINE)
NOT_RUN = ("", "console", "llvm", "text", "yaml")


def samples_of(page):
    """Returns the language and the text of each code block that is tested."""
    return [(language, text) for language, text in CODE_BLOCK.findall(page.read_text()) if language not in NOT_RUN]


def is_fragment(language, text):
    return language == "cpp" and not FILE_NAME.match(text)


def extract(folder):
    """Fragment 2 of docs/guides/a.md is a/2.inc, and its paragraphs are a/2.1.inc and so on."""
    frames = "".join(frame.read_text() for frame in HERE.glob("*.cpp"))
    for page in pages_with_samples():
        fragments = [text for language, text in samples_of(page) if is_fragment(language, text)]
        for number, text in enumerate(fragments, 1):
            whole = f"{page.stem}/{number}.inc"
            parts = {f"{page.stem}/{number}.{i}.inc": part for i, part in enumerate(text.split("\n\n"), 1)}
            if f'"{whole}"' not in frames and any(f'"{name}"' not in frames for name in parts):
                sys.exit(f"{page}: no frame in {HERE} includes {whole}, or all of its paragraphs")
            (folder / page.stem).mkdir(parents=True, exist_ok=True)
            for name, contents in {whole: text, **parts}.items():
                path = folder / name
                # An unchanged file keeps its time, so that nothing is compiled again.
                if not path.exists() or path.read_text() != contents + "\n":
                    path.write_text(contents + "\n")


def list_runnable_pages():
    for page in pages_with_samples():
        if not all(is_fragment(language, text) for language, text in samples_of(page)):
            print(page)


def run_commands(page, commands, folder, environment):
    """Returns all that the commands print."""
    script = FAILING_COMMAND.sub(r"if \1; then echo 'this command should have failed'; exit 1; fi", commands)
    print(commands, end="", flush=True)
    done = subprocess.run(
        ["bash", "-eu", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    print(done.stdout, flush=True)
    if done.returncode != 0:
        sys.exit(f"{page}: the commands above ended with status {done.returncode}")
    return done.stdout


def collapse_spaces(text):
    return " ".join(text.split())


def run(build, page):
    environment = os.environ | {"PATH": f"{build / 'bin'}:{os.environ['PATH']}", "CMAKE_PREFIX_PATH": str(build)}
    with tempfile.TemporaryDirectory(prefix="weft é ") as folder:
        (Path(folder) / "app.cpp").write_text(samples_of(ROOT / "README.md")[0][1])
        unused = set()
        printed = ""
        if page == ROOT / "README.md":
            run_commands(page, "weft++ -O2 app.cpp -o app\n./app\n", folder, environment)
            return
        for language, text in samples_of(page):
            if named := FILE_NAME.match(text):
                (Path(folder) / named[1]).write_text(text)
                unused.add(named[1])
            elif language == "sh":
                printed = run_commands(page, text, folder, environment)
                unused.clear()
            elif language == "output":
                if collapse_spaces(text) not in collapse_spaces(printed):
                    sys.exit(f"{page}: the commands above did not print what the page shows:\n{text}")
            elif not is_fragment(language, text):
                sys.exit(f"{page}: a {language} sample does not start with its file's name")
        if unused:
            sys.exit(f"{page}: no command follows {', '.join(unused)}")


if __name__ == "__main__":
    if sys.argv[1] == "extract":
        extract(Path(sys.argv[2]))
    elif sys.argv[1] == "list":
        list_runnable_pages()
    else:
        run(Path(sys.argv[2]).resolve(), Path(sys.argv[3]).resolve())
