// Links a program, and finishes the kernels that need other files on the way.
#pragma once

#include "tools/weft++/link_command.hpp"

#include <string>

namespace weft::driver {

/// Runs the command as it is, and that is all unless the linker has met a kernel that is unfinished. Otherwise it asks
/// the linker for its inputs, has the plugin in `library_folder` finish the kernels, and links again with them. Returns
/// the exit status.
int link_with_kernels(const LinkCommand& command, const std::string& library_folder);

/// Finishes the exported kernels of these objects and whole archives, and writes the objects that hold them to
/// `destination`, one after another. Returns the exit status.
int finish_exported_kernels(const Words& inputs, const std::string& destination, const std::string& library_folder);

}  // namespace weft::driver
