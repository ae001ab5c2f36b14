// All of Thrust's algorithms that Weft has.
#pragma once
#pragma GCC system_header

#include "thrust_scans.hpp"
#include "thrust_sorted.hpp"
