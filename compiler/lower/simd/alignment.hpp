// Recovers the alignment of x86's unaligned loads and stores, which a GPU would otherwise do a byte at a time.
//
// Such an access may have any address, so only what C++ promises counts: that `this` and references are aligned. Clang
// says so in attributes, which inlining drops.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// If the kernel has unaligned vector accesses, makes each accessor, such as `data()`, state its result's alignment.
///
///   before:  define ptr @data(ptr align 4 %this) {      after:  call void @llvm.assume(i1 true) ["align"(%this, 4)]
///              ret ptr %this                                    ret ptr %this
void note_accessor_alignments(Module& module, Optimiser& optimiser);

/// Gives each unaligned vector access the alignment that is known after inlining, and removes the notes.
void align_vector_accesses(Function& function);

}  // namespace weft::compiler
