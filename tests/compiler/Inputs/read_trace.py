"""Checks that a trace is JSON whose slices follow each other on a named track, and counts them."""

import collections
import json
import sys
from pathlib import Path

events = json.loads(Path(sys.argv[1]).read_text())
assert [event["args"]["name"] for event in events if event["name"] == "process_name"] == [sys.argv[2]]
ends = {event["tid"]: 0 for event in events if event["name"] == "thread_name"}
counts = collections.Counter()
for event in (event for event in events if event["ph"] == "X"):
    assert event["dur"] >= 0 and event["ts"] >= ends[event["tid"]] - 0.002, event
    ends[event["tid"]] = event["ts"] + event["dur"]
    counts[event["name"], " ".join(f"{value} {key}" for key, value in event["args"].items())] += 1
assert max(ends.values()) > 0
for (name, details), count in counts.items():
    print(f"{count} {name}, {details}")
