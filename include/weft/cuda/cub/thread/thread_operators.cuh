// Another header has this one's declarations.
#pragma once
#pragma GCC system_header

#include "../util_type.cuh"
