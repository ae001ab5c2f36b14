#include "runtime/backends/cpu/instruction_set.hpp"

#include "runtime/core/message.hpp"

#include <cstdlib>
#include <vector>

namespace weft::runtime::cpu {
namespace {

/// Returns the instruction sets that this processor supports, oldest first.
std::vector<InstructionSet> supported() {
#if defined(__x86_64__)
  __builtin_cpu_init();  // A static constructor may get here before the one that normally does this.
  std::vector<InstructionSet> sets{{"x86-64", 100, false}};
  if (__builtin_cpu_supports("x86-64-v3")) sets.push_back({"x86-64-v3", 300, true});
  if (__builtin_cpu_supports("x86-64-v4")) sets.push_back({"x86-64-v4", 400, true});
  return sets;
#else
  return {{"aarch64", 100, true}};
#endif
}

}  // namespace

InstructionSet choose_instruction_set() {
  const std::vector<InstructionSet> sets = supported();
  const char* const wanted = std::getenv("WEFT_CPU_ISA");
  if (wanted == nullptr || *wanted == '\0') return sets.back();
  std::string names;
  for (const InstructionSet& set : sets) {
    if (set.name == wanted) return set;
    names += concat(names.empty() ? "" : ", ", set.name);
  }
  fail(errc::invalid_argument, "WEFT_CPU_ISA is '", wanted, "', but this processor runs only ", names);
}

bool is_own_architecture(std::string_view name) { return name.starts_with(supported().front().name); }

}  // namespace weft::runtime::cpu
