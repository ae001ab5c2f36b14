// Turns code that can only end in a failure into that failure, so that what it uses on the way costs a kernel nothing.
//
//   before:  if (x < 0) { *flag = 1; std::cerr << "bad value " << x; std::abort(); }
//   after:   if (x < 0) { *flag = 1; fail("abort() was called", "bad value ", x); }
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {

/// Cuts each function's error paths at the first use of a string, a stream, the heap, a global variable or a function
/// without a body. Expects unoptimised code, and leaves a function without such a path as it is.
void cut_error_paths_early(Module& module, Library& library);

/// Cuts the error paths that inlining and simplifying have exposed, at the first instruction that is dear or illegal.
/// It also turns output to `stdout` and `stderr` into printf where the stream has only now become known.
void cut_error_paths(Function& entry, Library& library, Optimiser& optimiser);

/// Turns all output to streams into printf, for a target that compiles the source of a kernel that has proved legal.
void print_all_streams(Module& module);

/// Replaces an instruction and the rest of its block with a `fail` builtin that says `what`. For a phi that is the
/// whole block. Later instructions of the block are erased, and blocks that nothing reaches any more are left for the
/// caller to remove.
void fail_instead_of(Instruction& instruction, const Twine& what);

}  // namespace weft::compiler
