// Programs often include this header only for the runtime API. Weft does not have the driver API.
#pragma once
#pragma GCC system_header

#include "cuda_runtime.h"

#define CUDA_VERSION 13000
