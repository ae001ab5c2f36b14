#include "compiler/ir/profile.hpp"

namespace weft::compiler {

ArrayRef<StringLiteral> names_of(Calls /*calls*/) {
  static constexpr StringLiteral names[] = {"inlined", "native"};
  return names;
}

ArrayRef<StringLiteral> names_of(Pointers /*pointers*/) {
  static constexpr StringLiteral names[] = {"generic", "physical", "bindings"};
  return names;
}

ArrayRef<StringLiteral> names_of(Estimates /*estimates*/) {
  static constexpr StringLiteral names[] = {"loose", "nvidia", "by_device"};
  return names;
}

ArrayRef<StringLiteral> names_of(TextureUnits /*units*/) {
  static constexpr StringLiteral names[] = {"none", "read_only", "read_write"};
  return names;
}

}  // namespace weft::compiler
