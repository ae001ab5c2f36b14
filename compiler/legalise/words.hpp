// SPIR-V can cast only pointers into buffers, and WGSL none at all. Every other object is an array of one type.
#pragma once

#include "compiler/ir/profile.hpp"

namespace weft::compiler {

/// The accesses that have an object, and not an address.
SmallVector<Instruction*> object_accesses(Module& module);

struct WordLayout {
  unsigned word_bytes = 4;  ///< 8 if the object has 64-bit atomics
  bool in_fours = false;    ///< an array of vectors of four words, which may be accessed whole
  bool is_real = false;     ///< its words are floating-point numbers, as atomic additions of those need

  void fields(auto& visit) {
    visit("word_bytes", word_bytes);
    visit("in_fours", in_fours);
    visit("is_real", is_real);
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
/// is converted to the array's elements. An access to a typed buffer may also be of two words, and keeps its offset.
void access_by_words(Module& module, const Profile& profile);

}  // namespace weft::compiler
