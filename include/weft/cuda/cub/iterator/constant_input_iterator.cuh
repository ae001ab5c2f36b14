// Another header has this one's declarations.
#pragma once
#pragma GCC system_header

#include "../../detail/cub_device.hpp"
