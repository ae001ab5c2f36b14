#include "compiler/analysis/held_pointers.hpp"

#include "compiler/ir/dispatch.hpp"
#include "compiler/lower/variables.hpp"

#include <numeric>
#include <utility>

namespace weft::compiler {
namespace {

using image::PointerRun;
using PointerUse = PointerRun::Use;

/// Returns the uses of what a load or a copy reads, which are none if that cannot be an address.
AddressUses uses_of_read(Instruction& read, const AddressTracer& tracer) {
  if (auto* copy = dyn_cast<MemTransferInst>(&read)) return tracer.uses_of_copied(*copy);
  return isa<LoadInst>(read) && can_hold_address(read.getType()) ? tracer.uses_of(read) : AddressUses();
}

std::optional<PointerUse> strongest_use(const AddressUses& uses) {
  const auto is_certain = std::mem_fn(&AddressUses::Operand::is_certain);
  if (any_of(uses.writes, is_certain)) return PointerUse::written;
  if (any_of(uses.reads, is_certain)) return PointerUse::read;
  if (!uses.writes.empty()) return PointerUse::perhaps_written;
  if (!uses.reads.empty() || uses.may_be_on_heap) return PointerUse::perhaps_read;
  const auto tests_null = [](const AddressUses::Operand& operand) {
    return isa<ConstantData>(operand.user().getOperand(1 - operand.use->getOperandNo()));
  };
  return all_of(uses.comparisons, tests_null) ? std::nullopt : std::optional(PointerUse::compared);
}

/// Returns the pointers that a read may get. `typed` are those that the variable's type shows.
std::vector<PointerRun> runs_read_by(const AddressUses::Operand& read, ArrayRef<PointerRun> typed, PointerUse use,
                                     std::int64_t variable_bytes) {
  const auto [base, stride] = read.offsets;
  if (!read.user().getType()->isIntOrPtrTy()) return typed;
  std::vector<PointerRun> runs;
  for (const PointerRun& run : typed) {
    const auto offset = static_cast<std::int64_t>(run.offset), step = static_cast<std::int64_t>(run.stride);
    if (stride != 0 && (offset - base) % std::gcd(stride, step) == 0) runs.push_back(run);
    if (stride == 0 && base >= offset &&
        (step == 0 ? base == offset : (base - offset) % step == 0 && std::cmp_less((base - offset) / step, run.count)))
      return {{static_cast<std::uint64_t>(base)}};
  }
  // A union or an array of bytes can hold a pointer that the type does not show.
  if (!runs.empty() || !read.is_certain || (use != PointerUse::read && use != PointerUse::written)) return runs;
  const std::int64_t first = stride == 0 ? base : (base % stride + stride) % stride;
  if (first < 0 || first + 8 > variable_bytes || stride % 8 != 0) return runs;
  return {{static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(stride),
           stride == 0 ? 1 : static_cast<std::uint64_t>((variable_bytes - 8 - first) / stride + 1)}};
}

void add_constants(Value* address, const AddressTracer& tracer, SetVector<GlobalVariable*>& constants) {
  SmallVector<Value*, 2> objects = tracer.points_to().objects(address);
  // The analysis does not know a constant that is only compared.
  objects.push_back(getUnderlyingObject(isa<PtrToIntInst>(address) ? cast<User>(address)->getOperand(0) : address, 0));
  for (Value* object : objects)
    if (auto* constant = dyn_cast_if_present<GlobalVariable>(object); constant != nullptr && constant->isConstant())
      constants.insert(constant);
}

/// Returns speculative instructions that the kernel must pass to follow what `read` gets, or nothing if there is
/// another way.
SmallVector<Instruction*> speculative_places(Instruction& read, const AddressUses& held) {
  const auto is_speculative = [](const Instruction* each) { return is_behind_dispatcher(each->getDebugLoc()); };
  SmallVector<Instruction*> places;
  for (const AddressUses::Operand& access : concat<const AddressUses::Operand>(held.reads, held.writes))
    places.push_back(&access.user());
  if (!held.may_be_on_heap && all_of(places, is_speculative)) return places;
  return is_speculative(&read) ? SmallVector<Instruction*>{&read} : SmallVector<Instruction*>();
}

/// Returns the runs, which are speculative if there are `places` that check them.
std::vector<PointerRun> guarded_at(ArrayRef<Instruction*> places, std::vector<PointerRun> runs, StrayChecks& checks) {
  for (PointerRun& run : runs) {
    run.is_speculative = !places.empty();
    for (Instruction* place : places) checks[place] |= run.count == 1 ? image::stray_bit(run.offset) : UINT64_MAX;
  }
  return runs;
}

void add_runs(std::vector<PointerRun> runs, PointerUse use, HostVariable& variable) {
  for (PointerRun& run : runs) {
    run.use = use;
    if (!is_contained(variable.pointers, run)) variable.pointers.push_back(run);
  }
}

}  // namespace

HostVariable find_held_pointers(GlobalVariable& variable, const AddressUses& uses, const AddressTracer& tracer,
                                SetVector<GlobalVariable*>& compared_constants, StrayChecks& checks) {
  HostVariable found{host_symbol_of(variable).str()};
  const std::vector<PointerRun> typed = pointers_in(variable.getValueType(), variable.getDataLayout());
  for (const AddressUses::Operand& read : uses.reads) {
    const AddressUses held = uses_of_read(read.user(), tracer);
    std::optional<PointerUse> use = strongest_use(held);
    if (!use) continue;
    if (!read.is_certain && use == PointerUse::read) use = PointerUse::perhaps_read;
    if (!read.is_certain && use == PointerUse::written) use = PointerUse::perhaps_written;
    const std::vector<PointerRun> runs = runs_read_by(read, typed, *use, size_of_object(variable));
    if (runs.empty()) continue;
    add_runs(guarded_at(speculative_places(read.user(), held), runs, checks), *use, found);
    for (const AddressUses::Operand& second : held.reads) {
      const AddressUses next = uses_of_read(second.user(), tracer);
      if (next.reads.empty() && next.writes.empty()) continue;
      const SmallVector<Instruction*> places = speculative_places(second.user(), next);
      found.follows_twice |= places.empty();
      if (places.empty()) break;
      std::vector<PointerRun> further = guarded_at(places, runs, checks);
      for (PointerRun& run : further) run.is_second_step = true;
      add_runs(std::move(further), *use, found);
    }
    for (const AddressUses::Operand& comparison : held.comparisons)
      add_constants(comparison.user().getOperand(1 - comparison.use->getOperandNo()), tracer, compared_constants);
  }
  // The kernel may find the variable's address on the heap, and do anything with it.
  if (uses.may_be_on_heap) add_runs(typed, PointerUse::perhaps_read, found);
  return found;
}

}  // namespace weft::compiler
