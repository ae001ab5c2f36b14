// SPIR-V can cast only pointers into buffers. Every other object is an array of one type.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Moves reads of the arguments and constants to where `VulkanPushConstants` says that they are. The
/// `context` object then stands for all the push constants. Says whether the argument buffer is read.
bool place_inputs(Module& module);

struct WordLayout {
  unsigned word_bytes = 4;  ///< 8 if the object has 64-bit atomics
  bool in_fours = false;    ///< an array of vectors of four words, which may be accessed whole
};

using WordLayouts = DenseMap<const Value*, WordLayout>;

/// Makes each access to an object one of a whole word, or of four.
///
///   before:  store i8 %v, (@shared + %at)
///   after:   atomic and (@shared + %at / 4 * 4), ~(255 << shift);  atomic or ..., %v << shift
///
/// An offset becomes `index << log2(size)`, with the division folded into the terms of its sum. A matrix's stride
/// comes to count the array's elements.
WordLayouts access_by_words(Module& module);

}  // namespace weft::compiler
