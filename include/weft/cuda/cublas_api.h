// Another header has this one's declarations.
#pragma once
#pragma GCC system_header

#include "cublas_v2.h"
