// Another header has this one's declarations.
#pragma once
#pragma GCC system_header

#include "device_radix_sort.cuh"
