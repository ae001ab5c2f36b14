// What the type of an argument block says about the pointers in it.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

class ArgumentLayout {
 public:
  struct Range {
    std::int64_t begin = 0, end = 0;

    bool contains(std::int64_t offset) const { return begin <= offset && offset < end; }
  };

  struct Pointer {
    std::int64_t offset;
    std::optional<std::int64_t> length_offset;  ///< if it belongs to a span or string view
  };

  /// The block has `bytes`, some of which may lie behind its type.
  ArgumentLayout(Type* block, std::int64_t bytes, const DataLayout& data);

  std::int64_t size() const { return size_; }
  /// The members of pointer type, by offset. Of a union, only those of the member that Clang shows.
  const std::map<std::int64_t, Pointer>& pointers() const { return pointers_; }
  bool in_union(std::int64_t offset) const;
  /// The outermost array around an offset, or else the whole block.
  Range array_around(std::int64_t offset) const;

 private:
  void walk(Type* type, std::int64_t offset, const DataLayout& data);

  std::int64_t size_;
  std::map<std::int64_t, Pointer> pointers_;
  std::vector<Range> unions_, arrays_;
};

}  // namespace weft::compiler
