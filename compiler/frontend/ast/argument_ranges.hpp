// Finds the spans and views among a kernel's arguments. IR has no element types, so only the front end can.
#pragma once

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace weft::frontend {

/// Gives a `ranges_annotation` to an instance of `weft::detail::entry`.
/// Looks into classes, arrays, captures, `std::optional` and `std::variant`, but into no other union.
void annotate_argument_ranges(clang::FunctionDecl& entry);

}  // namespace weft::frontend
