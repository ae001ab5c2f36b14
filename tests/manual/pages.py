"""Finds the manual's pages, and the code blocks in them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GENERATED = ROOT / "docs/reference/api"
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def all_pages():
    return [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def pages_with_samples():
    """Leaves out the generated API reference, the table of contents, and the page whose sample tests/web/ runs."""
    others = (ROOT / "docs/README.md", ROOT / "docs/guides/web.md")
    return [page for page in all_pages() if GENERATED not in page.parents and page not in others]
