// Which of a kernel's versions this processor runs.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::runtime::cpu {

struct InstructionSet {
  std::string_view name;
  std::uint32_t version;
  bool fma;
};

/// The newest that the processor has, or the one that WEFT_CPU_ISA names. Throws if it lacks that.
InstructionSet choose_instruction_set();

/// Whether code with this name is for processors of this kind, at any version.
bool is_own_architecture(std::string_view name);

}  // namespace weft::runtime::cpu
