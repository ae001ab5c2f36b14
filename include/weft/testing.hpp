// Tests kernels, with any test framework or with none. <weft/testing/gtest.hpp> adds a fixture for GoogleTest.
#pragma once

#include <weft/testing/compare.hpp>
#include <weft/testing/devices.hpp>
#include <weft/testing/inputs.hpp>
#include <weft/testing/result.hpp>
#include <weft/testing/timing.hpp>
#include <weft/weft.hpp>
