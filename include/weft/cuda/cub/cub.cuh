// All of CUB that Weft has.
#pragma once
#pragma GCC system_header

#include "block/block_load.cuh"
#include "block/block_scan.cuh"
#include "device/device_reduce.cuh"
