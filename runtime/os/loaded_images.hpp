// The program and the shared libraries that the process has loaded.
#pragma once

namespace weft::runtime {

/// Returns whether an address is in the code or static data of the program or of a shared library.
bool is_in_loaded_image(const void* address);

}  // namespace weft::runtime
