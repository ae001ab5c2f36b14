// Matrix tiles and asynchronous copies for every device. docs/guides/tiles.md describes them.
#pragma once

#include <weft/kernel/async_copy.hpp>
#include <weft/tiles/multiply.hpp>
#include <weft/weft.hpp>
