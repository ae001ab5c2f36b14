"""Compares the back end's selectors, types and constants with Apple's metal-cpp headers and with PyObjC's metadata.

Takes the list_api program and the back end's api.hpp. WEFT_METAL_API_LISTS names the folder that ./dev test fills.
"""

import ast
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

SKIPPED = 77
PLAIN_TYPES = {
    "void": "v",
    "bool": "B",
    "uint8_t": "C",
    "uint64_t": "Q",
    "Integer": "q",
    "UInteger": "Q",
    "CFTimeInterval": "d",
    "char*": "*",
    "void*": "^v",
    "Size": "{QQQ}",
    "Origin": "{QQQ}",
    "ResourceID": "{Q}",
    "Range": "{QQ}",
    "OperatingSystemVersion": "{qqq}",
    "AutoreleasedComputePipelineReflection*": "^@",
}


def text_in(wheel, pattern):
    with zipfile.ZipFile(wheel) as archive:
        return "\n".join(archive.read(name).decode() for name in archive.namelist() if re.search(pattern, name))


def without_names(encoding):
    """Drops the names of structures, and qualifiers. PyObjC writes Z for BOOL and z for a char that is a number."""
    return re.sub(r"\w+=|[rnoV]", "", encoding).replace("Z", "B").replace("z", "C")


class MetalCpp:
    """Knows the class of each method, and all its types."""

    def __init__(self, folder):
        text = text_in(next(folder.glob("mlx-*.whl")), r"metal_cpp/(Foundation|Metal)/\w+\.hpp")
        self.enums = {name: base for base, name in re.findall(r"_(?:ENUM|OPTIONS)\((?:NS::)?(\w+), (\w+)\)", text)}
        self.constants = {name: int(value) for name, value in re.findall(r"^ +(\w+) = (\d+),", text, re.MULTILINE)}
        selectors = dict(re.findall(r'_PRIVATE_DEF_SEL\((\w+),\s*"([\w:]+)"\)', text))
        self.methods = {}
        definition = r"_INLINE ([^\n(]+) (MTL|NS)::(\w+)::\w+\(([^\n]*)\)(?: const)?\n\{([^}]*)\}"
        for result, space, owner, parameters, body in re.findall(definition, text):
            if sent := re.search(r"_PRIVATE_SEL\((\w+)\)(.*)\);", body):
                # A class method may take its class as a parameter, which is no argument of the message.
                passed = [each for each in parameters.split(", ") if sent[2] and each]
                types = [self.encode(result), *(self.encode(re.sub(r"\w+(?=(\[\])?$)", "", each)) for each in passed)]
                self.methods[space + owner, selectors.get(sent[1])] = types

    def encode(self, declared):
        name = re.sub(r"\b(const|class)\b|\w+::| ", "", declared).replace("[]", "*")
        name = self.enums.get(name, name)
        return PLAIN_TYPES.get(name, "^@" if name.endswith("**") else "@" if name.endswith("*") else name)


class PyObjC:
    """Has the encodings of protocols' methods, and of those of classes where they need more than introspection."""

    def __init__(self, folder):
        text = text_in(next(folder.glob("pyobjc_framework_metal-*.whl")), r"_metadata\.py")
        self.constants = {name: int(value) for name, value in re.findall(r"\$(\w+)@(\d+)(?=\$)", text)}
        self.methods = {}
        for call in ast.walk(ast.parse(text)):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "r":
                _, selector, facts = map(ast.literal_eval, call.args)
                by_place = {place - 1: about for place, about in facts.get("arguments", {}).items()}
                by_place[0] = facts.get("retval", {})
                known = {place: about["type"] for place, about in by_place.items() if "type" in about}
                self.methods[selector.decode()] = {
                    place: without_names(code.decode() if isinstance(code, bytes) else code)
                    for place, code in known.items()
                }


def problems_of_message(line, headers, metadata):
    receiver, selector, encodings, stand_in = line.split()
    ours = encodings.split(",")
    apples = headers.methods.get((receiver, selector))
    if ours != apples:
        yield f"{receiver} {selector} is {ours}, but in metal-cpp {apples}"
    # It files all protocols together, and their enumerations differ in sign.
    for place, code in metadata.methods.get(selector, {}).items() if receiver.startswith("MTL") else ():
        if [each.replace("q", "Q") for each in ours[place : place + 1]] != [code.replace("q", "Q")]:
            yield f"{receiver} {selector} is {ours}, but in PyObjC type {place} is {code}"
    if stand_in != "-":
        result, *arguments = re.findall(r"\D+", without_names(stand_in).replace("L", "Q").replace("l", "q"))
        if [result, *arguments[2:]] != ours:
            yield f"{receiver} {selector} is {ours}, but in the stand-in {stand_in}"


def problems_of(messages, header, headers, metadata):
    for line in messages.splitlines():
        yield from problems_of_message(line, headers, metadata)
    for name, value in re.findall(r"constexpr \w+ (\w+) = (.*);", header):
        known = {metadata.constants.get(name), headers.constants.get(re.sub("^(MTL|NS)", "", name))} - {None}
        if known != {int(value)}:
            yield f"{name} is {value}, but in the lists {known or 'absent'}"


def main():
    if "WEFT_METAL_API_LISTS" not in os.environ:
        print("the lists of Apple's API are missing; ./dev test downloads them")
        return 1 if os.environ.get("CI") == "true" else SKIPPED
    folder = Path(os.environ["WEFT_METAL_API_LISTS"])
    headers, metadata = MetalCpp(folder), PyObjC(folder)
    messages = subprocess.run([sys.argv[1]], check=True, capture_output=True, text=True).stdout
    header = Path(sys.argv[2]).read_text()
    problems = list(problems_of(messages, header, headers, metadata))

    planted = [
        ("setBuffer:offset:atIndex:", "setBuffer:offset:index:", "in metal-cpp None"),
        ("MTLBuffer gpuAddress", "MTLDevice gpuAddress", "in metal-cpp None"),
        ("GPUEndTime d", "GPUEndTime f", "in metal-cpp ['d']"),
        ("v,{QQQ},{QQQ}", "v,{III},{QQQ}", "in PyObjC type 1"),
        ("StorageModePrivate = 32", "StorageModePrivate = 2", "in the lists {32}"),
    ]
    for right, wrong, complaint in planted:
        found = problems_of(messages.replace(right, wrong), header.replace(right, wrong), headers, metadata)
        if not any(complaint in problem for problem in found):
            problems.append(f"the check does not notice {wrong}")

    selectors = [line.split()[1] for line in messages.splitlines()]
    in_both = sum(selector in metadata.methods for selector in selectors)
    print(*problems, f"{len(selectors)} messages, of which {in_both} are in both lists", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
