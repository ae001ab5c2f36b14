// What the vectoriser needs to know about each family of processors.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

inline constexpr std::int64_t cache_line_bytes = 64;

struct InstructionSet {
  StringLiteral name;  ///< as written in --weft-targets
  Triple::ArchType architecture;
  unsigned version;
  StringLiteral chip, features;  ///< for LLVM
  unsigned register_bytes, registers;
  unsigned narrowest_masked_bytes = 0;  ///< the smallest element of a masked load or store; 0 if there are none
  bool fma = false;
  bool gathers = false;
  bool is_avx512 = false;  ///< has scatters and mask registers

  bool masks(std::uint64_t element_bytes) const {
    return narrowest_masked_bytes != 0 && element_bytes >= narrowest_masked_bytes;
  }
};

/// The supported instruction sets, oldest first. Apple's ABI reserves x18.
inline constexpr InstructionSet instruction_sets[] = {
    {"x86-64", Triple::x86_64, 100, "x86-64", "", 16, 16},
    {"x86-64-v3", Triple::x86_64, 300, "x86-64-v3", "+fast-gather", 32, 16, 4, true, true},
    {"x86-64-v4", Triple::x86_64, 400, "x86-64-v4", "-prefer-256-bit", 64, 32, 1, true, true, true},
    {"aarch64", Triple::aarch64, 100, "generic", "+reserve-x18", 16, 32, 0, true},
};

/// Returns the instruction set of that name, or null.
inline const InstructionSet* find_instruction_set(StringRef name) {
  const auto* const found = std::ranges::find(instruction_sets, name, &InstructionSet::name);
  return found != std::end(instruction_sets) ? found : nullptr;
}

inline const InstructionSet& instruction_set_of(const image::Variant& variant) {
  const InstructionSet* const found = find_instruction_set(variant.architecture);
  if (found == nullptr) reportFatalUsageError("weft: the variant's architecture is not a known cpu instruction set");
  return *found;
}

}  // namespace weft::compiler
