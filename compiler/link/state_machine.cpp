#include "compiler/link/state_machine.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/dispatch.hpp"
#include "compiler/link/frames.hpp"
#include "compiler/link/inliner.hpp"
#include "compiler/link/rendezvous.hpp"
#include "compiler/link/saved_values.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {
namespace {

/// A tail call needs no stack, so a recursion of such calls that never ends is stopped by counting them.
constexpr unsigned max_tail_calls = 1U << 24;

/// A function's copy in the machine.
struct Member {
  Function* function = nullptr;
  bool is_recursive = false;
  BasicBlock* entry = nullptr;
  SmallVector<std::pair<unsigned, PHINode*>> parameters = {};  ///< those that vary, with their positions
  SmallVector<AllocaInst*> variables = {};
  ReturnInst* exit = nullptr;  ///< null if it never returns
  SmallVector<CallInst*> calls = {};
  FrameLayout frame = {};
  MutableArrayRef<CallSite> sites = {};

  SmallVector<BasicBlock*> blocks() const { return to_vector(ReversePostOrderTraversal<BasicBlock*>(entry)); }
};

/// The edges that lead to one end of the loop's body, and the values that they hand to the next state.
struct Edges {
  BasicBlock* target = nullptr;
  SmallVector<std::pair<BasicBlock*, SmallDenseMap<PHINode*, Value*>>> sources = {};
};

/// Whether nothing happens between a call and its function's return, which gives the call's result.
bool is_tail_call(CallInst& call, const ReturnInst* exit) {
  const Value* result = &call;
  SmallPtrSet<const BasicBlock*, 4> seen;
  for (const Instruction* next = call.getNextNode(); next != exit;) {
    if (const auto* branch = dyn_cast<BranchInst>(next)) {
      if (branch->isConditional() || !seen.insert(branch->getParent()).second) return false;
      for (const PHINode& merge : branch->getSuccessor(0)->phis())
        if (merge.getIncomingValueForBlock(branch->getParent()) == result) result = &merge;
      next = &*branch->getSuccessor(0)->getFirstNonPHIIt();
    } else if (next->isLifetimeStartOrEnd()) {
      next = next->getNextNode();
    } else {
      return false;
    }
  }
  return exit->getReturnValue() == nullptr ? call.getType()->isVoidTy() : exit->getReturnValue() == result;
}

class MachineBuilder {
  auto members() { return make_second_range(members_); }

 public:
  MachineBuilder(ArrayRef<Function*> functions, const SmallPtrSetImpl<Function*>& recursive)
      : machine_(*Function::Create(functions.front()->getFunctionType(), GlobalValue::InternalLinkage, "weft.machine",
                                   functions.front()->getParent())),
        place_(add_hidden_scope(machine_, *functions.front())),
        prologue_(new_block()),
        head_(new_block()),
        builder_(prologue_),
        stack_(builder_),
        origins_(find_argument_origins(functions)) {
    machine_.setDoesNotThrow();
    machine_.setConvergent();
    builder_.SetCurrentDebugLocation(place_);
    builder_.CreateBr(head_);
    new UnreachableInst(machine_.getContext(), head_);
    for (const Argument& argument : machine_.args()) origins_[&argument] = {Origin::Kind::equal, argument.getArgNo()};
    for (Function* function : functions) members_[function] = {function, recursive.contains(function)};
  }

  Function& build(Optimiser& optimiser) {
    const SetVector<Function*> certain = certain_members();
    for (Member& member : members()) copy_in(member, !certain.contains(member.function));
    for (Member& member : members()) {
      if (member.is_recursive) member.frame = lay_out_frame(member.variables, member.calls, member.blocks());
      stack_.reserve_frames(member.frame.bytes, member.frame.alignment);
      for (CallInst* call : member.calls) sites_.push_back({call, nullptr});
    }
    MutableArrayRef<CallSite> rest = sites_;
    for (Member& member : members()) {
      member.sites = rest.take_front(member.calls.size());
      rest = rest.drop_front(member.calls.size());
      add_frame(member);
      split_at_calls(member);
      shorten_lifetimes(member.blocks(), *prologue_);
      find_saved_values(member.blocks(), member.sites, machine_, origins_);
    }
    add_records();
    close_loop();
    add_rendezvous(machine_, *head_, optimiser);
    return machine_;
  }

 private:
  Member& member_for(const CallInst& call) { return members_.find(callee_of(call))->second; }
  BasicBlock* new_block() { return BasicBlock::Create(machine_.getContext(), "", &machine_); }
  void continue_in(BasicBlock* block) {
    builder_.SetInsertPoint(block);
    builder_.SetCurrentDebugLocation(place_);
  }

  // The states are numbered: the members' entries, then the continuations, and last the machine's own return.
  unsigned state_of(const Member& member) const { return members_.find(member.function) - members_.begin(); }
  unsigned first_continuation() const { return members_.size(); }
  unsigned final_state() const { return members_.size() + sites_.size(); }

  /// The members that the first calls without the help of a dispatcher.
  SetVector<Function*> certain_members() const {
    SetVector<Function*> certain(from_range, std::array{members_.front().first});
    for (std::size_t next = 0; next < certain.size(); ++next)
      for (const CallInst* call : all<CallInst>(*certain[next]))
        if (members_.contains(callee_of(*call)) && !is_behind_dispatcher(call->getDebugLoc()))
          certain.insert(callee_of(*call));
    return certain;
  }

  void copy_in(Member& member, bool is_speculative) {
    continue_in(member.entry = new_block());
    SmallVector<Value*> arguments;
    for (const Argument& parameter : member.function->args()) {
      const Origin origin = origins_.lookup(&parameter);
      if (origin.kind == Origin::Kind::equal) {
        arguments.push_back(machine_.getArg(origin.index));
        continue;
      }
      PHINode* const value = builder_.CreatePHI(parameter.getType(), 1);
      // Inlining folds what it can, so until the loop is closed the phi holds a value of which nothing is known.
      value->addIncoming(
          IRBuilder<>(&head_->front()).CreateLoad(parameter.getType(), PoisonValue::get(builder_.getPtrTy())), head_);
      member.parameters.emplace_back(parameter.getArgNo(), value);
      origins_[value] = origin;
      arguments.push_back(value);
    }
    BasicBlock* const body = new_block();
    builder_.CreateBr(body);
    continue_in(body);
    CallInst* const call = builder_.CreateCall(member.function, arguments);
    copy_passing_attributes(*call);
    if (is_speculative) call->setDebugLoc(speculative_location(place_));
    const WeakVH exit = builder_.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
    InlineFunctionInfo info;
    inline_call(*call, info);
    member.variables.assign(info.StaticAllocas);

    bool returns = false;
    for (BasicBlock* block : member.blocks()) {
      returns |= block->getTerminator() == exit;
      for (Instruction& instruction : make_early_inc_range(*block)) note(instruction, member);
    }
    if (returns) {
      member.exit = cast<ReturnInst>(exit);
    } else if (exit != nullptr) {
      changeToUnreachable(cast<Instruction>(exit));
    }
  }

  void note(Instruction& instruction, Member& member) {
    // Promises about aliasing hold within one call, and the loop mixes the accesses of many.
    instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    auto* const call = dyn_cast<CallInst>(&instruction);
    if (isa<NoAliasScopeDeclInst>(instruction)) {
      instruction.eraseFromParent();
    } else if (call != nullptr && members_.contains(callee_of(*call))) {
      member.calls.push_back(call);
      if (MDNode* caught = call->getMetadata(caught_metadata)) caught_ = caught;
    }
  }

  void add_frame(Member& member) {
    const FrameLayout& layout = member.frame;
    if (layout.bytes == 0) return;
    BasicBlock* const body = member.entry->getSingleSuccessor();
    member.entry->getTerminator()->eraseFromParent();
    continue_in(member.entry);
    auto* const frame = cast<Instruction>(stack_.push_frame(builder_, layout.bytes, layout.alignment));
    builder_.CreateBr(body);
    move_to_frame(layout, *frame);
    if (member.exit == nullptr) return;
    continue_in(member.exit->getParent());
    member.exit->removeFromParent();
    stack_.pop_frame(builder_, frame, layout.bytes, layout.alignment);
    builder_.Insert(member.exit);
  }

  void split_at_calls(Member& member) {
    for (CallSite& site : member.sites)
      site.is_tail = member.exit != nullptr && member.frame.bytes == 0 && is_tail_call(*site.call, member.exit);
    for (CallSite& site : member.sites) {
      BasicBlock* const before = site.call->getParent();
      site.continuation = before->splitBasicBlock(site.call->getNextNode());
      if (site.call->use_empty()) continue;
      PHINode* const result = PHINode::Create(site.call->getType(), 1, "", site.continuation->begin());
      site.call->replaceAllUsesWith(result);
      result->addIncoming(PoisonValue::get(result->getType()), before);
    }
  }

  /// The most that the save stack holds while a member that is on no cycle runs.
  std::uint64_t stack_bytes_of(const Member& member, DenseMap<const Member*, std::uint64_t>& known) {
    if (known.contains(&member)) return known.lookup(&member);
    std::uint64_t bytes = 0;
    for (const CallSite& site : member.sites)
      bytes = std::max(bytes, site.record_bytes + stack_bytes_of(member_for(*site.call), known));
    return known[&member] = bytes;
  }

  void add_records() {
    Align alignment(label_bytes);
    for (const CallSite& site : sites_) alignment = std::max(alignment, record_alignment(site));
    const std::uint64_t last_record = alignment.value();
    std::uint64_t largest = last_record;
    for (CallSite& site : sites_) {
      lay_out_record(site, alignment);
      largest = std::max(largest, site.record_bytes);
    }
    std::optional<std::uint64_t> max_bytes;
    if (all_of(sites_, std::mem_fn(&CallSite::is_tail))) {
      max_bytes = last_record;
    } else if (DenseMap<const Member*, std::uint64_t> known; none_of(members(), std::mem_fn(&Member::is_recursive))) {
      max_bytes = last_record + stack_bytes_of(members_.front().second, known);
    }
    stack_.reserve_records(largest, max_bytes);
    save_and_restore(sites_, first_continuation(), alignment, stack_);

    builder_.SetInsertPoint(prologue_->getTerminator());
    Value* const record = stack_.push_record(builder_, last_record);
    builder_.CreateStore(builder_.getInt32(final_state()),
                         builder_.CreateInBoundsPtrAdd(record, builder_.getInt64(last_record - label_bytes)));
  }

  /// Returns the variable of the loop that carries a member's parameter, or a result if `position` is -1. Members share
  /// these, since only one is entered at a time.
  PHINode* carrier(Type* type, int position) {
    PHINode*& variable = carriers_[{type, position}];
    if (variable == nullptr) variable = PHINode::Create(type, 2, "", head_->begin());
    return variable;
  }

  SmallVector<PHINode*> carriers_of(const Member& member) {
    SmallDenseMap<Type*, int> counts;
    return map_to_vector(member.parameters, [&](const auto& parameter) {
      return carrier(parameter.second->getType(), counts[parameter.second->getType()]++);
    });
  }

  /// Ends the builder's block with a jump to the head, which hands over the carriers that the edges give.
  void jump_to_head(const Edges& edges, function_ref<Value*()> finish) {
    continue_in(edges.target);
    SmallDenseMap<PHINode*, Value*> values;
    for (PHINode& variable : head_->phis()) {
      if (none_of(edges.sources, [&](const auto& source) { return source.second.contains(&variable); })) continue;
      PHINode* const merge = builder_.CreatePHI(variable.getType(), edges.sources.size());
      for (const auto& [from, given] : edges.sources)
        merge->addIncoming(given.lookup_or(&variable, PoisonValue::get(variable.getType())), from);
      values[&variable] = merge;
    }
    if (Value* state = finish()) values[state_] = state;
    latch_.sources.emplace_back(builder_.GetInsertBlock(), std::move(values));
    builder_.CreateBr(latch_.target);
  }

  void count_tail_call(AllocaInst* counter, CallInst& call) {
    IRBuilder<> builder(&call);
    Value* const count = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1));
    builder.CreateStore(count, counter);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateICmpEQ(count, builder.getInt32(max_tail_calls)), &call, true));
    emit(builder, Builtin::fail,
         {builder.CreateGlobalString(
              formatv("the stack overflowed: a recursion made {0} tail calls and no return", max_tail_calls).str()),
          ConstantPointerNull::get(builder.getPtrTy())});
  }

  void close_loop();

  Function& machine_;
  DILocation* place_;
  BasicBlock *prologue_, *head_;
  IRBuilder<> builder_;
  CallStack stack_;
  Origins origins_;
  MapVector<Function*, Member> members_;
  std::vector<CallSite> sites_;
  DenseMap<std::pair<Type*, int>, PHINode*> carriers_;
  PHINode* state_ = nullptr;
  Edges latch_;
  MDNode* caught_ = nullptr;
};

/// Turns each call and return into a jump to the head, and makes the head jump to each entry and continuation.
void MachineBuilder::close_loop() {
  head_->getTerminator()->eraseFromParent();
  continue_in(head_);
  state_ = PHINode::Create(builder_.getInt32Ty(), 2, "", head_->begin());
  BasicBlock* const done = new_block();
  SwitchInst* const choice = builder_.CreateSwitch(state_, done);
  Type* const result_type = machine_.getReturnType();
  IRBuilder<>(done).CreateRet(result_type->isVoidTy() ? nullptr : carrier(result_type, -1));
  AllocaInst* const tail_calls = IRBuilder<>(&prologue_->front()).CreateAlloca(builder_.getInt32Ty());
  new StoreInst(builder_.getInt32(0), tail_calls, prologue_->getTerminator()->getIterator());

  Edges calls{new_block()}, returns{new_block()};
  latch_.target = new_block();
  for (const Member& member : members()) {
    choice->addCase(builder_.getInt32(state_of(member)), member.entry);
    for (const auto [parameter, variable] : zip(member.parameters, carriers_of(member)))
      replace(*cast<LoadInst>(parameter.second->getIncomingValue(0)), variable);
    for (const CallSite& site : member.sites) {
      if (site.is_tail && member.is_recursive) count_tail_call(tail_calls, *site.call);
      BasicBlock* const before = site.call->getParent();
      const Member& callee = member_for(*site.call);
      auto& given = calls.sources.emplace_back(before, SmallDenseMap<PHINode*, Value*>()).second;
      given[state_] = builder_.getInt32(state_of(callee));
      for (const auto [parameter, variable] : zip(callee.parameters, carriers_of(callee)))
        given[variable] = site.call->getArgOperand(parameter.first);
      before->getTerminator()->setSuccessor(0, calls.target);
      site.call->eraseFromParent();
      if (site.is_tail) {
        FoldSingleEntryPHINodes(site.continuation);
        continue;
      }
      choice->addCase(builder_.getInt32(first_continuation() + (&site - sites_.data())), site.continuation);
      for (PHINode& result : site.continuation->phis()) {
        result.setIncomingBlock(0, head_);
        result.setIncomingValue(0, carrier(result.getType(), -1));
      }
    }
  }
  // This comes after the calls, whose folding may change the values that are returned.
  for (const Member& member : members()) {
    if (member.exit == nullptr) continue;
    auto& given = returns.sources.emplace_back(member.exit->getParent(), SmallDenseMap<PHINode*, Value*>()).second;
    if (Value* result = member.exit->getReturnValue()) given[carrier(result->getType(), -1)] = result;
    ReplaceInstWithInst(member.exit, BranchInst::Create(returns.target));
  }

  jump_to_head(calls, [&]() -> Value* {
    stack_.make_room(builder_);
    return nullptr;
  });
  jump_to_head(returns, [&]() -> Value* {
    builder_.CreateStore(builder_.getInt32(0), tail_calls);
    stack_.restore_records(builder_);
    return builder_.CreateLoad(builder_.getInt32Ty(),
                               builder_.CreateInBoundsPtrAdd(stack_.top(builder_), builder_.getInt64(-label_bytes)));
  });

  SmallDenseMap<PHINode*, Value*> first{{state_, builder_.getInt32(0)}};
  const Member& start = members_.front().second;
  for (const auto [parameter, variable] : zip(start.parameters, carriers_of(start)))
    first[variable] = machine_.getArg(parameter.first);
  continue_in(latch_.target);
  for (PHINode& variable : head_->phis()) {
    Value* const poison = PoisonValue::get(variable.getType());
    PHINode* const merge = builder_.CreatePHI(variable.getType(), 2);
    for (const auto& [from, given] : latch_.sources) merge->addIncoming(given.lookup_or(&variable, poison), from);
    variable.addIncoming(first.lookup_or(&variable, poison), prologue_);
    variable.addIncoming(merge, latch_.target);
  }
  builder_.CreateBr(head_);
  removeUnreachableBlocks(machine_);
  if (caught_ != nullptr)
    for (CallInst* call : all<CallInst>(machine_)) call->setMetadata(caught_metadata, caught_);
}

}  // namespace

Function& build_state_machine(ArrayRef<Function*> functions, const SmallPtrSetImpl<Function*>& recursive,
                              Optimiser& optimiser) {
  return MachineBuilder(functions, recursive).build(optimiser);
}

}  // namespace weft::compiler
