// Reduces all that a kernel can address to the objects of ir/objects.hpp.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// The fact that holds the bytes of the `constants` object. Pointers in it count from `image::first_object_address`.
struct ConstantBlock {
  std::string bytes;

  void fields(auto& visit) { visit("bytes", bytes); }
};

/// Turns the argument block and the context into objects. Joins the constant tables into one object, and the
/// per-subgroup arrays into another. Fills in the variant's use of memory.
///
/// The builtins that no shading language has become reads of the `DispatchContext`, and each shuffle names its lane:
///
///   before:  %n = call i32 @weft.group_count(i32 0)
///   after:   %n = load i32, ptr (@weft.object.context + 44)
void gather_objects(Function& entry, image::Variant& variant, ConstantBlock& constants);

}  // namespace weft::compiler
