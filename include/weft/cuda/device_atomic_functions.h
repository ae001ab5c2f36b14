// A .cu file has this header's declarations from its first line.
#pragma once
#pragma GCC system_header

#include "cuda_runtime.h"
