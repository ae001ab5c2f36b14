#!/usr/bin/env python3
"""Runs nvcc's and Weft's builds of one of this folder's programs, and prints Weft's speed over nvcc's."""

import argparse
import os
import statistics
import subprocess


def rows_of(program: str, device: str) -> dict[str, tuple[float, str]]:
    # The first run fills the driver's cache. While Vulkan's driver compiles, the card lowers its clock.
    for _ in range(2):
        output = subprocess.check_output([program], env=os.environ | {"WEFT_DEVICE": device}, text=True)
    return {name: (float(time), error) for name, time, error in (row.split("\t") for row in output.splitlines())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="the program that nvcc built")
    parser.add_argument("program", help="the program that weft++ built")
    parser.add_argument("devices", nargs="+", help="Weft's names for NVIDIA's card, such as cuda and vulkan")
    options = parser.parse_args()

    peer = rows_of(options.peer, "")
    sides = [rows_of(options.program, device) for device in options.devices]
    print(f"{'':22}{'nvcc, ms (error)':>20}", *(f"{device + ' (error)':>18}" for device in options.devices))
    for name, (time, error) in peer.items():
        speeds = (f"{time / side[name][0]:8.2f} ({side[name][1]:>7})" for side in sides)
        print(f"{name:22}{time:10.3f} ({error:>7})", *speeds)
    means = (statistics.geometric_mean(peer[name][0] / side[name][0] for name in peer) for side in sides)
    print(f"{'geometric mean':42}", *(f"{mean:8.2f}{'':10}" for mean in means))


if __name__ == "__main__":
    main()
