// SPIR-V can cast only pointers into buffers. Every other object is an array of one type.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct VulkanInputs {
  bool reads_argument_buffer = false;

  void fields(auto& visit) { visit("reads_argument_buffer", reads_argument_buffer); }
};

/// Moves reads of the arguments and constants to where `VulkanPushConstants` says that they are. The
/// `context` object then stands for all the push constants.
void place_inputs(Module& module, VulkanInputs& inputs);

struct WordLayout {
  unsigned word_bytes = 4;  ///< 8 if the object has 64-bit atomics
  bool in_fours = false;    ///< an array of vectors of four words, which may be accessed whole

  void fields(auto& visit) {
    visit("word_bytes", word_bytes);
    visit("in_fours", in_fours);
  }
};

/// What `access_by_words` has chosen for an object.
WordLayout word_layout_of(const Value& object);

/// Makes each access to an object one of a whole word, or of four.
///
///   before:  store i8 %v, (@shared + %at)
///   after:   atomic and (@shared + %at / 4 * 4), ~(255 << shift);  atomic or ..., %v << shift
///
/// An offset becomes `index << log2(size)`, with the division folded into the terms of its sum. A matrix's stride
/// is converted to the array's elements.
void access_by_words(Module& module);

}  // namespace weft::compiler
