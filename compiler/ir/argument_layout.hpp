// What the type of an argument block says about the pointers in it.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct ArgumentLayout {
  struct Range {
    std::int64_t begin = 0, end = 0;

    bool contains(std::int64_t offset) const { return begin <= offset && offset < end; }
    void fields(auto& visit) {
      visit("begin", begin);
      visit("end", end);
    }
  };
  struct Pointer {
    std::int64_t offset = 0;
    std::int64_t length_offset = -1;  ///< offset of the size, if the pointer is a span's or a string view's

    void fields(auto& visit) {
      visit("offset", offset);
      visit("length_offset", length_offset);
    }
  };

  /// The members of pointer type, sorted by offset. A union contributes only those of the member that Clang uses as its
  /// LLVM type.
  std::vector<Pointer> pointers;
  std::vector<Range> unions;
  std::vector<Range> arrays;  ///< only the outermost
  /// CUDA's programs pass arrays of pointers whose later elements were never set.
  bool has_partial_arrays = false;

  void fields(auto& visit) {
    visit("pointers", pointers);
    visit("unions", unions);
    visit("arrays", arrays);
    visit("has_partial_arrays", has_partial_arrays);
  }
};

}  // namespace weft::compiler
