// The types that CUDA's libraries share. `cudaDataType` comes with the runtime's.
#pragma once
#pragma GCC system_header

#include "driver_types.h"

typedef enum libraryPropertyType_t { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL } libraryPropertyType;
