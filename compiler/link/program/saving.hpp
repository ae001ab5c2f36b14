// Keeps a file's IR in its object file, so that other files' kernels can call its functions.
#pragma once

#include "compiler/link/program/saved_file.hpp"

namespace weft::compiler {

/// Adds a copy of the unoptimised module to the module, and returns the file's id. `unfinished` are the calls of the
/// `kernel` builtin whose kernels the link step may finish, in the order of their numbers.
///
/// The link step's object may need the address of a static variable, so each one that a kernel could read, and that
/// the file may write, gets a hidden symbol. That also keeps the host's optimiser from changing its layout.
///
///   before:  @scale = internal global float 1.0
///   after:   @scale = internal global float 1.0
///            @scale.weft.<id> = weak hidden alias float, ptr @scale
///            @weft.ir.<id> = private constant [N x i8] ..., section ".weft_ir", !exclude
std::string save_host_ir(Module& host, FileOptions options, ArrayRef<CallBase*> unfinished);

/// Returns the id that `save_host_ir` gave the module, or an empty string if it has not been saved.
StringRef saved_file_id(const Module& host);

/// Gives hidden symbols to the internal functions and vtables whose addresses the host can still hand to a kernel. It
/// runs after the host's optimiser, so that it keeps nothing alive. Returns whether the module changed.
bool name_local_addresses(Module& host);

}  // namespace weft::compiler
