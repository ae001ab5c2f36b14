"""Checks that every relative link in the manual leads to a file, and that every anchor names a heading there."""

import re
import sys
from collections import Counter
from functools import cache
from urllib.parse import unquote

from pages import CODE_BLOCK, ROOT, all_pages

INLINE_CODE = re.compile(r"`[^`]*`")
LINK = re.compile(r"\]\(([^)\s]+)\)")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)
HTML_ANCHOR = re.compile(r'<a (?:id|name)="([^"]+)"')
URL_SCHEME = re.compile(r"[a-z]+:")


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text())


@cache
def anchors_of(page):
    """Follows GitHub's rule: lower case, no punctuation, hyphens for spaces, and a number after a repeated heading."""
    prose = prose_of(page)
    anchors = set(HTML_ANCHOR.findall(prose))
    seen = Counter()
    for heading in HEADING.findall(prose):
        anchor = re.sub(r"[^\w\- ]", "", LINK.sub("", heading).lower()).replace(" ", "-")
        anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return anchors


def problem_with(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = (page.parent / path).resolve() if path else page
    if not target.exists():
        return "no such file"
    if anchor and target.suffix == ".md" and anchor not in anchors_of(target):
        return "no such heading"
    return None


def main():
    links = [
        (page, link)
        for page in all_pages()
        for link in LINK.findall(INLINE_CODE.sub("", prose_of(page)))
        if not URL_SCHEME.match(link)
    ]
    if not links:
        sys.exit("found no links to check")
    broken = [f"{page.relative_to(ROOT)}: {link}: {why}" for page, link in links if (why := problem_with(page, link))]
    if broken:
        sys.exit("\n".join(broken))
    print(f"{len(links)} links resolve")


if __name__ == "__main__":
    main()
