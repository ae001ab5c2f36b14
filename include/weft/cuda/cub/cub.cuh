// All of CUB that Weft has.
#pragma once
#pragma GCC system_header

#include "block/block_discontinuity.cuh"
#include "block/block_histogram.cuh"
#include "block/block_radix_sort.cuh"
#include "device/device_histogram.cuh"
#include "device/device_merge_sort.cuh"
#include "device/device_radix_sort.cuh"
#include "device/device_run_length_encode.cuh"
#include "device/device_scan.cuh"
#include "device/device_segmented_reduce.cuh"
#include "device/device_select.cuh"
#include "util_allocator.cuh"
