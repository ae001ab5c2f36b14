#include "compiler/legalise/merge_variables.hpp"

#include "compiler/ir/objects.hpp"

#include <llvm/ADT/EquivalenceClasses.h>

namespace weft::compiler {
namespace {

/// The most objects that an access may reach without their variables being joined. Separate variables have a better
/// chance of becoming registers, but not once their addresses may be in the heap.
constexpr std::size_t max_objects = 8, max_objects_with_heap = 2;

SmallVector<Value*, 2> addresses_in(Instruction& instruction) {
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) return {copy->getRawDest(), copy->getRawSource()};
  if (auto* fill = dyn_cast<MemIntrinsic>(&instruction)) return {fill->getRawDest()};
  if (const Use* address = address_of(instruction)) return {address->get()};
  return {};
}

void join(ArrayRef<AllocaInst*> variables) {
  BasicBlock& start = variables.front()->getFunction()->front();
  IRBuilder<> builder(&start, start.begin());
  AllocaInst* const whole = builder.CreateAlloca(builder.getInt8Ty());
  std::uint64_t bytes = 0;
  for (AllocaInst* variable : variables) {
    for (User* user : make_early_inc_range(variable->users()))
      if (auto* mark = dyn_cast<LifetimeIntrinsic>(user)) mark->eraseFromParent();
    bytes = alignTo(bytes, variable->getAlign());
    whole->setAlignment(std::max(whole->getAlign(), variable->getAlign()));
    builder.SetInsertPoint(variable);
    Value* const part = builder.CreateConstGEP1_64(builder.getInt8Ty(), whole, bytes);
    bytes += size_of_object(*variable);
    replace(*variable, part);
  }
  whole->setAllocatedType(ArrayType::get(builder.getInt8Ty(), alignTo(bytes, whole->getAlign())));
}

}  // namespace

bool merge_variables(Function& function, const PointsTo& points_to) {
  const SmallVector<AllocaInst*> variables = all<AllocaInst>(function);
  if (variables.size() < 2) return false;
  EquivalenceClasses<Value*> together;
  for (Instruction& instruction : instructions(function)) {
    for (Value* address : addresses_in(instruction)) {
      SmallVector<Value*, 2> objects = points_to.objects(address);
      if (objects.size() <= (points_to.has_heap() ? max_objects_with_heap : max_objects)) continue;
      erase_if(objects, [](const Value* object) { return !isa_and_present<AllocaInst>(object); });
      for (std::size_t i = 1; i < objects.size(); ++i) together.unionSets(objects[0], objects[i]);
    }
  }
  MapVector<Value*, SmallVector<AllocaInst*>> groups;
  for (AllocaInst* variable : variables)
    if (together.contains(variable)) groups[together.getLeaderValue(variable)].push_back(variable);
  for (const auto& [leader, members] : groups) join(members);
  if (!groups.empty()) gather_allocas(function);
  return !groups.empty();
}

}  // namespace weft::compiler
