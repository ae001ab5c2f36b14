"""Takes the code samples out of the manual. docs/development.md says how each kind is tested.

usage: samples.py extract FOLDER    writes the fragments, for the frames in this folder to include
       samples.py run BUILD PAGE    runs a page's programs and commands
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
FILE_NAME = re.compile(r"(?://|#|/\*) ([\w.]+\.\w+)(?: \*/)?\n")
NOT_CODE = ("", "console")


def samples_of(page):
    """Each one's language and text."""
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in found if language not in NOT_CODE]


def is_fragment(language, text):
    return language == "cpp" and not FILE_NAME.match(text)


def extract(folder):
    """Fragment 2 of docs/a.md is a/2.inc, and its paragraphs are a/2.1.inc and so on."""
    frames = "".join(frame.read_text() for frame in HERE.glob("*.cpp"))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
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


def run(build, page):
    environment = os.environ | {"PATH": f"{build / 'bin'}:{os.environ['PATH']}", "CMAKE_PREFIX_PATH": str(build)}
    with tempfile.TemporaryDirectory(prefix="weft é ") as folder:
        (Path(folder) / "app.cpp").write_text(samples_of(ROOT / "README.md")[0][1])
        unused = set()
        if page.name == "README.md":
            subprocess.run("weft++ -O2 app.cpp -o app && ./app", shell=True, cwd=folder, env=environment, check=True)
            return
        for language, text in samples_of(page):
            if named := FILE_NAME.match(text):
                (Path(folder) / named[1]).write_text(text)
                unused.add(named[1])
            elif language == "sh":
                subprocess.run(["bash", "-eux", "-o", "pipefail", "-c", text], cwd=folder, env=environment, check=True)
                unused.clear()
            elif not is_fragment(language, text):
                sys.exit(f"{page}: a {language} sample does not start with its file's name")
        if unused:
            sys.exit(f"{page}: no command follows {', '.join(unused)}")


if __name__ == "__main__":
    if sys.argv[1] == "extract":
        extract(Path(sys.argv[2]))
    else:
        run(Path(sys.argv[2]), Path(sys.argv[3]))
