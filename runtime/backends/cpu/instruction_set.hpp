// Chooses the instruction set, and so the variant of a kernel, for this processor.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::runtime::cpu {

struct InstructionSet {
  std::string_view name;
  std::uint32_t version;
  bool fma;
};

/// Returns the newest instruction set that the processor supports, or the one that WEFT_CPU_ISA names. Throws if the
/// processor lacks the named one.
InstructionSet choose_instruction_set();

/// Returns whether an instruction set belongs to this processor's architecture, at any level.
bool is_own_architecture(std::string_view name);

}  // namespace weft::runtime::cpu
