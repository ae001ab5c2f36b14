"""Writes docs/reference/api/ from the public headers, which it parses with libclang. ./dev lint runs it."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RESOURCES = subprocess.run(["clang", "-print-resource-dir"], check=True, capture_output=True, text=True).stdout.strip()
LLVM_LIBRARIES = Path(RESOURCES).parent.parent

# The bindings come with LLVM, not with this Python: Homebrew keeps them under LLVM's prefix, and Debian in its own.
sys.path += [*map(str, sorted(LLVM_LIBRARIES.glob("python3*/site-packages"))), "/usr/lib/python3/dist-packages"]
from clang import cindex  # type: ignore  # noqa: E402

Kind = cindex.CursorKind
CLASSES = (Kind.CLASS_DECL, Kind.STRUCT_DECL, Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
FUNCTIONS = (
    Kind.FUNCTION_DECL,
    Kind.FUNCTION_TEMPLATE,
    Kind.CXX_METHOD,
    Kind.CONSTRUCTOR,
    Kind.DESTRUCTOR,
    Kind.CONVERSION_FUNCTION,
)
# libclang has no kind of its own for a variable template.
WITH_INITIALISER = (Kind.CONCEPT_DECL, Kind.VAR_DECL, Kind.UNEXPOSED_DECL)
UNLISTED = (Kind.STATIC_ASSERT, Kind.CXX_ACCESS_SPEC_DECL, Kind.USING_DIRECTIVE, Kind.NAMESPACE_ALIAS)


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    contents: str
    headers: tuple[str, ...]
    guide: str


HOST = Page(
    "host",
    "Host API",
    "Devices, queues, buffers, events and graphs",
    ("weft.hpp", "unified_resource.hpp"),
    "../host-api.md",
)
KERNEL = Page("kernel", "Kernel library", "Indices, collectives, atomics and types", ("weft.hpp",), "../library.md")
C_API = Page("c", "C API", "Launching a module's kernels from C", ("weft.h",), "../../guides/modules.md")
# A header is listed on the first page whose headers include it.
PAGES = (
    HOST,
    KERNEL,
    Page(
        "algorithms",
        "Standard kernels",
        "Reduce, scan, sort and others",
        ("algorithms.hpp",),
        "../../guides/algorithms.md",
    ),
    Page(
        "textures", "Textures", "Textures, samplers and formats of texel", ("texture.hpp",), "../../guides/textures.md"
    ),
    Page("tiles", "Tiles", "Matrix tiles and asynchronous copies", ("tiles.hpp",), "../../guides/tiles.md"),
    Page("hopper", "Hopper", "The instructions of NVIDIA's Hopper GPUs", ("hopper.hpp",), "../../guides/hopper.md"),
    Page("gemm", "Matrix products", "`weft::gemm` and its options", ("gemm.hpp",), "../../guides/gemm.md"),
    Page("quantised", "Quantised weights", "Weights of 4 and 8 bits", ("quantised.hpp",), "../../guides/quantised.md"),
    Page(
        "convolution",
        "Convolution",
        "Convolutions and their gradients",
        ("convolution.hpp",),
        "../../guides/convolution.md",
    ),
    Page("attention", "Attention", "Attention and its gradients", ("attention.hpp",), "../../guides/attention.md"),
    Page(
        "normalisation",
        "Softmax and norms",
        "Softmax, norms and their gradients",
        ("normalisation.hpp",),
        "../../guides/normalisation.md",
    ),
    Page("fft", "Fourier transforms", "Complex and real FFTs", ("fft.hpp",), "../../guides/fft.md"),
    Page("sparse", "Sparse matrices", "CSR matrices and their products", ("sparse.hpp",), "../../guides/sparse.md"),
    Page("modules", "Modules", "Exporting kernels and loading them", ("module.hpp",), "../../guides/modules.md"),
    Page(
        "interop",
        "Interoperation",
        "Foreign kernels, native handles and DLPack",
        ("interop.hpp", "dlpack.hpp", "cuda_streams.hpp"),
        "../../guides/interop.md",
    ),
    Page(
        "testing",
        "Testing",
        "Comparisons, inputs, timing and test fixtures",
        ("testing.hpp", "testing/gtest.hpp"),
        "../../guides/testing.md",
    ),
    C_API,
)


@dataclass
class Declaration:
    name: str
    code: str
    comment: list[str]  # The lines above the declaration, with their comment markers.
    starts_paragraph: bool  # True after a comment or a blank line.
    start: int


@dataclass
class Header:
    path: Path
    declarations: list[Declaration] = field(default_factory=list)


@cache
def bytes_of(path: str) -> bytes:
    return Path(path).read_bytes()


def source(cursor: cindex.Cursor, start: int, end: int | None) -> str:
    return bytes_of(cursor.location.file.name)[start:end].decode()


def start_of(cursor: cindex.Cursor) -> int:
    """Includes leading attributes, which libclang leaves out of a declaration's extent."""
    start: int = cursor.extent.start.offset
    line = bytes_of(cursor.location.file.name)[:start].rpartition(b"\n")[2].lstrip()
    return start - len(line) if line.startswith(b"[[") else start


def comment_above(cursor: cindex.Cursor) -> tuple[list[str], bool]:
    """Returns the comment's lines, and whether the declaration starts a paragraph of the header."""
    lines = [line.strip() for line in source(cursor, 0, start_of(cursor)).split("\n")[:-1] if "NOLINT" not in line]
    comment: list[str] = []
    while lines[-1].startswith(("//", "/*", "* ")):
        comment.insert(0, lines.pop())
    return comment, bool(comment) or not lines[-1]


def trailing_comment(cursor: cindex.Cursor) -> str:
    rest = source(cursor, cursor.extent.end.offset, None).partition("\n")[0]
    found = re.search(r"///<.*", rest)
    return "  " + found[0] if found else ""


def comes_from_macro(cursor: cindex.Cursor) -> bool:
    return source(cursor, cursor.location.offset, None).startswith("WEFT_")


def printed_by_clang(cursor: cindex.Cursor, *, terse: bool) -> str:
    policy = cindex.PrintingPolicy.create(cursor)
    policy.set_property(cindex.PrintingPolicyProperty.TerseOutput, terse)
    policy.set_property(cindex.PrintingPolicyProperty.SuppressScope, False)
    return str(cursor.pretty_printed(policy))


def first_token(cursor: cindex.Cursor, *spellings: str) -> int:
    """The offset of the first such token after the declared name and outside parentheses, or the declaration's end."""
    depth = 0
    for token in cursor.translation_unit.get_tokens(extent=cursor.extent):
        if token.location.offset < cursor.location.offset:
            continue
        if depth == 0 and token.spelling in spellings:
            return int(token.location.offset)
        depth += (token.spelling == "(") - (token.spelling == ")")
    return int(cursor.extent.end.offset)


def function_code(cursor: cindex.Cursor) -> str:
    if comes_from_macro(cursor):
        return printed_by_clang(cursor, terse=True)
    bodies = [child.extent.start.offset for child in cursor.get_children() if child.kind == Kind.COMPOUND_STMT]
    bodies = [start for start in bodies if source(cursor, start, start + 1) == "{"]  # Not a defaulted function's.
    end = min([first_token(cursor, ":"), *bodies])  # A colon starts a constructor's initialisers.
    if end == cursor.extent.end.offset:  # The extent may stop short of the end of `= default` or `= delete`.
        end = bytes_of(cursor.location.file.name).index(b";", end)
    return source(cursor, start_of(cursor), end).rstrip()


def is_internal(cursor: cindex.Cursor | None) -> bool:
    return cursor is not None and (cursor.spelling == "detail" or is_internal(cursor.semantic_parent))


def internal_bases(cursor: cindex.Cursor) -> Iterator[tuple[cindex.Cursor, cindex.Cursor]]:
    """Yields each base specifier that names a class in `detail`, with the definition of that class."""
    for base in cursor.get_children():
        if base.kind == Kind.CXX_BASE_SPECIFIER:
            names = [name for name in base.get_children() if name.kind in (Kind.TEMPLATE_REF, Kind.TYPE_REF)]
            if names and is_internal(names[0].referenced):
                yield base, names[0].referenced.get_definition()


def public_members(cursor: cindex.Cursor, *, inherited: bool = False) -> list[Declaration]:
    """Members that come from a base class in `detail` are listed as the class's own."""
    body = first_token(cursor, "{")
    members: list[Declaration] = []
    for member in cursor.get_children():
        if not member.kind.is_declaration() and member.kind != Kind.FRIEND_DECL:
            continue
        if member.extent.start.offset < body or member.access_specifier != cindex.AccessSpecifier.PUBLIC:
            continue
        name = member.spelling.lstrip("~").partition("<")[0]
        if not (inherited and name in (cursor.spelling, "operator=")):
            add(members, member, member.spelling)
    for base, definition in internal_bases(cursor):
        if base.access_specifier == cindex.AccessSpecifier.PUBLIC:
            members += public_members(definition, inherited=True)
    if inherited and members:
        members[0].starts_paragraph = True
    return members


def class_code(cursor: cindex.Cursor) -> str:
    only_internal_bases = (
        0
        < len(list(internal_bases(cursor)))
        == sum(child.kind == Kind.CXX_BASE_SPECIFIER for child in cursor.get_children())
    )
    head = source(cursor, start_of(cursor), first_token(cursor, "{", *([":"] if only_internal_bases else [])))
    members = public_members(cursor)
    lines = [head.replace('[[gnu::visibility("default")]] ', "").rstrip() + " {"]
    if (
        members
        and re.findall(r"\b(class|struct)\b", source(cursor, start_of(cursor), cursor.location.offset))[-1] == "class"
    ):
        lines.append("public:")
    for member in members:
        lines += [*([""] if member.starts_paragraph else []), *member.comment, member.code]
    return "\n".join([*lines, "}"])


def code_of(cursor: cindex.Cursor) -> str | None:
    """The declaration without its body, or None if the reference leaves it out."""
    written = source(cursor, start_of(cursor), cursor.extent.end.offset)
    if cursor.kind in UNLISTED or (cursor.kind in CLASSES and not cursor.is_definition()):
        return None
    if cursor.kind == Kind.FRIEND_DECL:
        friend = next((child for child in cursor.get_children() if child.kind in FUNCTIONS), None)
        # A friend that the class only declares is listed where it is defined.
        if friend is None or not (comes_from_macro(cursor) or "}" in written or "= default" in written):
            return None
        code = function_code(friend)
        return code if "friend " in code else re.sub(r"^(template <.*?> (?=constexpr|inline))?", r"\1friend ", code)
    if cursor.kind in CLASSES:
        return class_code(cursor)
    if cursor.kind in FUNCTIONS:
        return function_code(cursor)
    if cursor.kind == Kind.ENUM_DECL and "WEFT_" in written and cursor.is_scoped_enum():
        return printed_by_clang(cursor, terse=False)
    if cursor.kind in WITH_INITIALISER or (cursor.kind == Kind.TYPE_ALIAS_TEMPLATE_DECL and "= decltype(" in written):
        # The expression that defines a concept, a constant or a type trait is its body. It is shown if it is public.
        named = next((child for child in cursor.get_children() if child.kind == Kind.TYPE_ALIAS_DECL), cursor)
        equals = first_token(named, "=")
        if "detail::" in source(cursor, equals, cursor.extent.end.offset):
            return source(cursor, start_of(cursor), equals) + "= /* unspecified */"
    return written


def add(declarations: list[Declaration], cursor: cindex.Cursor, name: str) -> None:
    code = code_of(cursor)
    if code is None:
        return
    start = start_of(cursor)
    comment, starts_paragraph = comment_above(cursor)
    if declarations and declarations[-1].start >= start:
        if comes_from_macro(cursor):  # The comment above a macro's use covers all that it declares.
            comment, starts_paragraph = [], False
        else:  # The last cursor of `int x, y;` or `typedef struct {...} s;` spans the earlier ones.
            declarations.pop()
    declarations.append(Declaration(name, code + ";" + trailing_comment(cursor), comment, starts_paragraph, start))


def namespace_members(namespace: cindex.Cursor, prefix: str) -> Iterator[tuple[cindex.Cursor, str]]:
    """Yields each public declaration with its name, qualified from inside namespace weft."""
    for cursor in namespace.get_children():
        if is_internal(cursor):
            continue
        if cursor.kind == Kind.NAMESPACE:
            yield from namespace_members(cursor, f"{prefix}{cursor.spelling}::")
        elif cursor.semantic_parent.kind == Kind.NAMESPACE:  # A class's members are listed with the class.
            yield cursor, prefix + re.sub(r"<deduction guide for (\w+)>", r"\1", cursor.spelling)


def parse(include: Path, name: str, headers: list[str], standard: str) -> cindex.TranslationUnit:
    unit = cindex.Index.create().parse(
        name,
        [f"-std={standard}", f"-I{include}", f"-resource-dir={RESOURCES}"],
        unsaved_files=[(name, "".join(f"#include <weft/{header}>\n" for header in headers))],
        options=cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
    )
    errors = [str(found) for found in unit.diagnostics if found.severity >= cindex.Diagnostic.Error]
    if errors:
        sys.exit("\n".join(errors))
    return unit


def read_cxx(include: Path) -> dict[Page, list[Header]]:
    page_of = {header: page for page in reversed(PAGES) for header in page.headers}
    for path in include.glob("weft/*.h*"):
        if path.name not in page_of:
            sys.exit(f"{path} has no page: add it to PAGES in scripts/api_reference.py")
    unit = parse(include, "all.cpp", [name for page in PAGES if page != C_API for name in page.headers], "c++20")

    pages: dict[Page, list[Header]] = {page: [] for page in PAGES}
    headers: dict[str, Header] = {}
    page = HOST
    for inclusion in unit.get_includes():
        path = Path(inclusion.include.name)
        if path.is_relative_to(include) and str(path) not in headers:
            name = path.relative_to(include / "weft").as_posix()
            page = page_of[name] if inclusion.depth == 1 else page
            is_for_kernels = page == HOST and name.startswith(("kernel/", "contract/operands"))
            headers[str(path)] = Header(path)
            pages[KERNEL if is_for_kernels else page_of.get(name, page)].append(headers[str(path)])

    seen = set()
    for top in unit.cursor.get_children():
        if top.kind == Kind.NAMESPACE and top.spelling == "weft":
            for cursor, name in namespace_members(top, ""):
                if cursor.kind not in FUNCTIONS or cursor.canonical not in seen:
                    add(headers[cursor.location.file.name].declarations, cursor, name)
                seen.add(cursor.canonical)
        elif top.kind == Kind.MACRO_DEFINITION and top.spelling.startswith("WEFT_"):
            header = headers[top.location.file.name]
            if header.path.parent.name == "testing":  # The other headers' macros are internal.
                code = "#define " + source(top, top.location.offset, None).partition(")")[0] + ")"
                header.declarations.append(Declaration(top.spelling, code, *comment_above(top), start=-1))
    return pages


def read_c(include: Path) -> Header:
    header = Header(include / "weft/weft.h")
    for cursor in parse(include, "all.c", ["weft.h"], "c11").cursor.get_children():
        if cursor.kind.is_declaration() and cursor.location.file.name == str(header.path):
            add(header.declarations, cursor, "" if cursor.is_anonymous() else cursor.spelling)
    return header


def prose(comment: list[str]) -> str:
    text = "\n".join(re.sub(r"^(///?|/\*|\*) ?| ?\*/$", "", line) for line in comment)
    # Markdown would take <cmath> for a tag, unless it is in backquotes or in an indented example.
    text = re.sub(r"(?m)(`[^`]*`|^    .*)|<", lambda found: found[1] or "&lt;", text)
    # Paths such as docs/guides/tiles.md become links.
    return re.sub(r"\bdocs/([\w/-]+\.md)", r"[docs/\1](../../\1)", text)


def sections(header: Header) -> list[list[Declaration]]:
    """Groups the overloads of one name, and the declarations that the header writes as one paragraph."""
    groups: list[list[Declaration]] = []
    for declaration in sorted(header.declarations, key=lambda each: each.start):
        if groups and (not declaration.starts_paragraph or declaration.name == groups[-1][-1].name):
            groups[-1].append(declaration)
        else:
            groups.append([declaration])
    return groups


def formatted(page: str) -> str:
    """Runs clang-format once over all the code blocks of a page."""
    separator = "\n\n// Next block\n\n"
    parts = re.split(r"(?s)(?<=```cpp\n)(.*?)(?=\n```)", page)
    command = ["clang-format", f"--assume-filename={ROOT / 'include/reference.hpp'}"]
    code = subprocess.run(command, input=separator.join(parts[1::2]), check=True, capture_output=True, text=True).stdout
    parts[1::2] = code.split(separator)
    return "".join(parts)


def render(page: Page, headers: list[Header], include: Path) -> str:
    includes = " or ".join(f"`<weft/{name}>`" for name in page.headers)
    namespace = "" if page == C_API else " Names are in namespace `weft`."
    blocks = [
        "<!-- Generated from the headers by scripts/api_reference.py. Do not edit. -->",
        f"# {page.title}: declarations",
        f"Include {includes}.{namespace} [The manual]({page.guide}) explains how to use them.",
    ]
    for header in sorted(headers, key=lambda each: each.path):
        if not header.declarations:
            continue
        name = header.path.relative_to(include).as_posix()
        opening = header.path.read_text().partition("\n#")[0].splitlines()
        blocks += [f"## [{name}](../../../include/{name})", prose([line.strip() for line in opening])]
        for group in sections(header):
            names = dict.fromkeys(f"`{each.name}`" for each in group if each.name)
            blocks.append("### " + (", ".join(names) or "Constants"))
            runs: list[list[Declaration]] = []
            for declaration in group:
                if declaration.comment or not runs:
                    runs.append([])
                runs[-1].append(declaration)
            for run in runs:
                blocks += [prose(run[0].comment), "```cpp\n" + "\n".join(each.code for each in run) + "\n```"]
    return formatted("\n\n".join(filter(None, blocks)) + "\n")


def render_index() -> str:
    lines = [
        "<!-- Generated from the headers by scripts/api_reference.py. Do not edit. -->",
        "",
        "# API reference",
        "",
        "These pages list every public declaration with its comment, as the headers have them. Function bodies,",
        "private members and the namespace `weft::detail` are left out. `./dev lint --fix` generates the pages again.",
        "",
        "| Page | Header | Contents |",
        "| --- | --- | --- |",
    ]
    for page in PAGES:
        headers = ", ".join(f"`<weft/{name}>`" for name in page.headers)
        lines.append(f"| [{page.title}]({page.name}.md) | {headers} | {page.contents} |")
    return "\n".join(lines) + "\n"


def internal_names(pages: dict[Page, list[Header]]) -> Iterator[str]:
    for header in (header for headers in pages.values() for header in headers):
        for declaration in header.declarations:
            for line in declaration.code.splitlines():
                if "detail::" in line.partition("//")[0]:
                    yield f"{header.path}: the signature of {declaration.name} shows detail::\n    {line.strip()}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the pages are out of date")
    parser.add_argument("--include", type=Path, default=ROOT / "include", help="the folder that holds weft/")
    parser.add_argument("--output", type=Path, default=ROOT / "docs/reference/api", help="the folder of the pages")
    options = parser.parse_args()

    cindex.Config.set_library_file(LLVM_LIBRARIES / ("libclang.dylib" if sys.platform == "darwin" else "libclang.so"))
    include = options.include.resolve()
    pages = read_cxx(include) | {C_API: [read_c(include)]}
    wanted = {options.output / f"{page.name}.md": render(page, headers, include) for page, headers in pages.items()}
    wanted[options.output / "README.md"] = render_index()

    problems = list(internal_names(pages))
    present = {path: path.read_text() for path in options.output.glob("*.md")}
    for path in sorted(wanted.keys() | present.keys()):
        if wanted.get(path) == present.get(path):
            continue
        if options.check:
            problems.append(f"{path} is out of date: run ./dev lint --fix")
        elif path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(wanted[path])
        else:
            problems.append(f"{path} is not a generated page: remove it")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
