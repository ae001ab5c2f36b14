// Another header has this one's declarations.
#pragma once
#pragma GCC system_header

#include "block_radix_sort.cuh"
