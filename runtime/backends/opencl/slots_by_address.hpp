// A kernel's version for launches whose pointers lie in unified memory.
//
// A kernel adds the low bits of a pointer to the start of that pointer's buffer, which is right for a virtual range.
// Unified memory has the host's addresses, so there the start would be outside any buffer, and must pass as a number.
#pragma once

#include "contract/programs/opencl.hpp"

namespace weft::runtime::opencl {

/// Returns the program's source with a `ulong` in place of each `slot` parameter. Throws `image::FormatError` unless
/// the source declares those as Weft's compiler does: one on each line, and named `buffer` and their offset.
std::string with_slots_by_address(const image::OpenClProgram& program);

}  // namespace weft::runtime::opencl
