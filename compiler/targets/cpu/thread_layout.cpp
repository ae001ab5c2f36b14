#include "compiler/targets/cpu/thread_layout.hpp"

#include "compiler/analysis/polling.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/legalise/signatures.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"
#include "contract/programs/cpu.hpp"

namespace weft::compiler {
namespace {

constexpr unsigned two_lines_of_words = 32;

bool uses_subgroups(Function& entry) {
  return any_of(std::array{Builtin::subgroup_lane, Builtin::subgroup_barrier, Builtin::shuffle, Builtin::ballot},
                [&](Builtin builtin) { return !calls_of(entry, builtin).empty(); });
}

std::optional<Violation> need_for_one_lane(Function& entry) {
  // A lane that held a lock would wait, under a mask, for those that spin on it.
  for (const Instruction* poll : polls_of(entry))
    if (may_wait(poll))
      return Violation{"the kernel is not vectorised, since this loop may wait for another thread",
                       poll->getDebugLoc()};
  for (const CallInst* call : all<CallInst>(entry))
    if (call->isInlineAsm())
      return Violation{"the kernel is not vectorised, since it has assembly", call->getDebugLoc()};
  // The processor multiplies 64-bit integers much faster one at a time.
  if (has_wide_signatures(*entry.getParent()))
    return Violation{"the kernel is not vectorised, since it computes with long double", nullptr};
  // Each lane has a stack and blocks of its own, so nearly every access would be a gather or a scatter.
  if (find_implicit_argument(load_facts<KernelInfo>(*entry.getParent()), ImplicitKind::heap) != nullptr)
    return Violation{"the kernel is not vectorised, since it recurses or uses the heap", nullptr};
  return std::nullopt;
}

/// Two registers' worth of threads hide each other's latency, but diverge more and may not fit.
bool gains_from_two_registers(Function& entry, const InstructionSet& instructions) {
  if (!instructions.is_avx512) return instructions.fma;
  const DominatorTree dominators(entry);
  const LoopInfo loops(dominators);
  const auto only_computes = [](const Loop* loop) {
    return all_of(loop->blocks(), [](const BasicBlock* block) {
      return none_of(*block, [](const Instruction& instruction) { return instruction.mayReadOrWriteMemory(); });
    });
  };
  return all_of(loops, [&](const Loop* loop) {
    return only_computes(loop) && range_size(loop->getHeader()->phis()) <= instructions.registers / 2;
  });
}

/// Whether the kernel only moves data through shared memory, as a transpose does.
bool only_rearranges(Function& entry) {
  return !calls_of(entry, Builtin::barrier).empty() && all<AllocaInst>(entry).empty() &&
         all_of(instructions(entry), [](const Instruction& instruction) {
           const auto* const store = dyn_cast<StoreInst>(&instruction);
           return store != nullptr ? isa<LoadInst>(store->getValueOperand()) : !instruction.isAtomic();
         });
}

ThreadLayout layout_for(Function& entry, const InstructionSet& instructions,
                        const std::array<std::uint32_t, 3>& fixed_size, Diagnostics& diagnostics) {
  if (uses_subgroups(entry)) return {image::cpu_subgroup_size, true, fixed_size};
  if (std::optional<Violation> reason = need_for_one_lane(entry)) {
    diagnostics.remark("on cpu, " + reason->message, reason->location);
    return {1, false, fixed_size};
  }
  unsigned width = instructions.register_bytes / 4;
  const std::uint32_t row = fixed_size[0], threads = row * fixed_size[1] * fixed_size[2];
  // A launch's rows are probably long if the kernel never reads its local y or z.
  const bool fills_two = row != 0 ? has_single_bit(row) && threads >= 2 * width
                                  : all_of(calls_of(entry, Builtin::local_id), [](const CallInst* call) {
                                      return match(call->getArgOperand(0), PatternMatch::m_Zero());
                                    });
  if (fills_two && gains_from_two_registers(entry, instructions)) width *= 2;
  // Two adjacent cache lines transfer much faster than two distant ones.
  if (instructions.fma && has_single_bit(row) && row >= two_lines_of_words && only_rearranges(entry))
    width = two_lines_of_words;
  if (row != 0) width = std::min(width, bit_ceil(threads));
  return {width, has_single_bit(row) && row < width, fixed_size};
}

}  // namespace

void choose_thread_layout(Function& entry, const image::Variant& variant, ThreadLayout& layout,
                          Diagnostics& diagnostics) {
  layout = layout_for(entry, instruction_set_of(variant), variant.fixed_group_size, diagnostics);
}

}  // namespace weft::compiler
