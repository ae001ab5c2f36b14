"""Counts the device tests in a folder of GoogleTest's reports, and lists the skipped ones with their reasons.

CTest runs a whole suite as one test, and so cannot show that some of the suite's tests were skipped.
"""

import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

reports = sorted(Path(sys.argv[1]).glob("*.xml"))
tests = [test for report in reports for test in ElementTree.parse(report).iter("testcase")]
if not tests:
    sys.exit(f"{sys.argv[1]} has no report of a device test")

devices_by_skip = defaultdict(list)
for test in tests:
    if (skip := test.find("skipped")) is not None:
        name, _, device = test.get("name").partition("/")
        reason = " ".join(skip.text.splitlines()[1:])  # The first line is the place in the source.
        devices_by_skip[f"{test.get('classname')}.{name}", reason].append(device or "the host")

for (name, reason), devices in devices_by_skip.items():
    print(f"Skipped {name} on {', '.join(devices)}: {reason}")
skipped = sum(map(len, devices_by_skip.values()))
failed = sum(test.find("failure") is not None for test in tests)
print(f"Device tests: {len(tests) - skipped - failed} passed, {failed} failed, {skipped} skipped")
