// What the front end does about the host's variables that a kernel names.
#pragma once

#include "compiler/ir/importer.hpp"

namespace weft::compiler {

/// Removes the initialisers of local statics from a function that has just been imported, since they run on the host.
/// Unless a launch is sure to have run one, the kernel fails if it finds the guard unset.
void skip_static_initialisers(Function& function, const Importer& importer);

/// Makes a failure of each write that a library's function may make to a global that it names. The user cannot change
/// the library, and such a write usually notes an error or fills a table on first use. One that every call makes stays,
/// and is a compile error.
void fail_at_library_writes(Function& function, const Importer& importer);

/// Gives the module's copies of host variables the attributes in ir/host_variables.hpp. `launched` is the host's
/// function that the user launched.
void describe_host_variables(Module& module, const Importer& importer, Function& launched);

}  // namespace weft::compiler
