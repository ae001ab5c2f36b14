#!/bin/sh
# Runs a command on every device of the targets that the dialect's tests are built for, and on `check`.
for device in check $(weft devices | grep -oE '^(cpu|(cuda|vulkan|opencl):[0-9]+)'); do
  echo "on $device"
  WEFT_DEVICE=$device "$@" || exit 1
done
