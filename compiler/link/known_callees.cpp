#include "compiler/link/known_callees.hpp"

#include "compiler/ir/dispatch.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>

namespace weft::compiler {
namespace {

using Cases = DenseMap<const Value*, Function*>;

CallInst* call_directly(IRBuilderBase& builder, CallInst& call, Function& callee) {
  CallInst* const direct = builder.CreateCall(&callee, to_vector_of<Value*>(drop_begin(call.args())));
  direct->copyMetadata(call);
  copy_passing_attributes(*direct);
  return direct;
}

/// Replaces the call with a switch on `key`. Any key but those of `callees` is a failure if `may_miss`, and else
/// cannot occur.
void expand(CallInst& call, Value* key, ArrayRef<std::pair<std::uint64_t, Function*>> callees, bool may_miss) {
  IRBuilder<> builder(&call);
  BasicBlock* const before = call.getParent();
  BasicBlock* const after = before->splitBasicBlock(&call);
  BasicBlock* const none = BasicBlock::Create(call.getContext(), "", call.getFunction());
  SwitchInst* const choice = SwitchInst::Create(key, none, 0);
  ReplaceInstWithInst(before->getTerminator(), choice);

  PHINode* const result = call.getType()->isVoidTy() ? nullptr : PHINode::Create(call.getType(), 0, "", after->begin());
  DenseMap<Function*, BasicBlock*> blocks;
  for (const auto [value, callee] : callees) {
    const auto [block, is_new] = blocks.try_emplace(callee);
    if (is_new) block->second = BasicBlock::Create(call.getContext(), "", call.getFunction(), after);
    choice->addCase(builder.getInt64(value), block->second);
    if (!is_new) continue;
    builder.SetInsertPoint(block->second);
    CallInst* const direct = call_directly(builder, call, *callee);
    builder.CreateBr(after);
    if (result != nullptr) result->addIncoming(direct, builder.GetInsertBlock());
  }
  builder.SetInsertPoint(none);
  if (may_miss) {
    Instruction* const miss = builder.Insert(call.clone());
    miss->setOperand(0, ConstantPointerNull::get(builder.getPtrTy()));
    builder.CreateBr(after);
    if (result != nullptr) result->addIncoming(miss, none);
  } else {
    builder.CreateUnreachable();
  }
  replace(call, result);
}

bool expand_table_call(CallInst& call, LoadInst& entry, const Cases& cases) {
  const DataLayout& layout = call.getDataLayout();
  SmallVector<GEPOperator*> geps;
  Value* start = entry.getPointerOperand();
  for (; isa<GEPOperator>(start); start = geps.back()->getPointerOperand()) geps.push_back(cast<GEPOperator>(start));
  auto* const table = dyn_cast<GlobalVariable>(start);
  if (table == nullptr || !table->isConstant() || !table->hasInitializer()) return false;

  SmallVector<std::pair<std::uint64_t, Function*>> callees;
  bool may_miss = false;
  const std::uint64_t bytes = layout.getTypeAllocSize(table->getValueType());
  // A packed table has pointers at any offset.
  const Align step = std::min({entry.getAlign(), table->getPointerAlignment(layout), Align(8)});
  for (std::uint64_t at = 0; at < bytes; at += step.value()) {
    const Constant* const held =
        ConstantFoldLoadFromConst(table->getInitializer(), entry.getType(), APInt(64, at), layout);
    if (Function* callee = cases.lookup(held)) {
      callees.emplace_back(at, callee);
    } else if (held != nullptr && (held->isNullValue() || marked_address(*held))) {
      may_miss = true;
    }
  }
  IRBuilder<> builder(&call);
  Value* offset = builder.getInt64(0);
  for (GEPOperator* gep : geps) offset = builder.CreateAdd(emitGEPOffset(&builder, layout, gep, true), offset);
  expand(call, offset, callees, may_miss);
  return true;
}

/// Returns a number for the marker that a selector is. The result is built of the same phis and selects.
Value* number_choices(Value* selector, DenseMap<Value*, Value*>& numbers) {
  if (Value* known = numbers.lookup(selector)) return known;
  IRBuilder<> builder(cast<Instruction>(selector));
  if (auto* choice = dyn_cast<SelectInst>(selector)) {
    Value* const yes = number_choices(choice->getTrueValue(), numbers);
    Value* const no = number_choices(choice->getFalseValue(), numbers);
    return numbers[selector] = builder.CreateSelect(choice->getCondition(), yes, no);
  }
  auto* const merge = cast<PHINode>(selector);
  PHINode* const number = builder.CreatePHI(builder.getInt64Ty(), merge->getNumIncomingValues());
  numbers[selector] = number;
  for (const auto [value, from] : zip(merge->incoming_values(), merge->blocks()))
    number->addIncoming(number_choices(value, numbers), from);
  return number;
}

bool expand_choice(CallInst& call, const Cases& cases) {
  SetVector<Value*> sources(from_range, std::array{call.getArgOperand(0)});
  SmallVector<std::pair<std::uint64_t, Function*>> callees;
  DenseMap<Value*, Value*> numbers;
  for (std::size_t next = 0; next < sources.size(); ++next) {
    Value* const source = sources[next];
    if (isa<PHINode, SelectInst>(source)) {
      sources.insert_range(drop_begin(cast<User>(source)->operand_values(), isa<SelectInst>(source) ? 1 : 0));
      continue;
    }
    if (!cases.contains(source)) return false;
    numbers[source] = ConstantInt::get(Type::getInt64Ty(call.getContext()), callees.size());
    callees.emplace_back(callees.size(), cases.lookup(source));
  }
  if (callees.size() == 1) {
    IRBuilder<> builder(&call);
    replace(call, call_directly(builder, call, *callees.front().second));
  } else {
    expand(call, number_choices(call.getArgOperand(0), numbers), callees, false);
  }
  return true;
}

}  // namespace

KnownCallees::KnownCallees(Module& module) {
  for (Function& function : module)
    if (function.hasFnAttribute(dispatcher_attribute)) cases_[&function] = callees_of_dispatcher(function);
}

bool KnownCallees::make_direct(Function& caller) const {
  bool changed = false;
  for (CallInst* call : all<CallInst>(caller)) {
    const auto cases = cases_.find(callee_of(*call));
    if (cases == cases_.end()) continue;
    auto* const entry = dyn_cast<LoadInst>(call->getArgOperand(0));
    changed |= entry != nullptr ? expand_table_call(*call, *entry, cases->second) : expand_choice(*call, cases->second);
  }
  return changed;
}

}  // namespace weft::compiler
