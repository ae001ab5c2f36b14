// The main header has the scans too.
#pragma once
#pragma GCC system_header

#include "../cooperative_groups.h"
