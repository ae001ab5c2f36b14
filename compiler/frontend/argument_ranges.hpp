// Finds the spans and views among a kernel's arguments. IR has no element types, so only the front end can.
#pragma once

#include "image/kernel.hpp"

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace weft::frontend {

/// The text of the annotation is this, and then an encoded `image::Kernel` that has nothing but its `ranges`.
inline constexpr std::string_view ranges_annotation = "weft.ranges:";

/// Annotates the parameter of an instance of `weft::detail::entry`, which becomes a call of `llvm.var.annotation`.
/// Looks into classes, arrays, captures, `std::optional` and `std::variant`, but into no other union.
void annotate_argument_ranges(clang::FunctionDecl& entry);

}  // namespace weft::frontend
