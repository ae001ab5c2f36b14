#include "compiler/convergence/predication.hpp"

#include "compiler/convergence/block_order.hpp"
#include "compiler/ir/builtins.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace weft::compiler {
namespace {

using Kind = PathSegment::Kind;

Builtin wholeness_builtin(Scope scope) {
  return scope == Scope::group ? Builtin::barrier_is_whole : Builtin::subgroup_is_whole;
}

void answer_wholeness(CallInst& query, bool answer) {
  IRBuilder<> builder(&query);
  if (is_group_barrier(query)) emit(builder, Builtin::barrier);
  replace(query, builder.getInt1(answer));
}

/// Records in `words[subgroup]` whether the subgroup has an active thread. Every lane stores the same word, which needs
/// no branch.
void record_active_subgroups(IRBuilderBase& builder, Value* words, Value* is_active) {
  if (isa<ConstantPointerNull>(words)) return;
  Value* const rank = group_rank(builder);
  Value* const id =
      emit(builder, Builtin::subgroup_uniform, {builder.CreateUDiv(rank, emit(builder, Builtin::subgroup_size))});
  Value* const any_runs = builder.CreateIsNotNull(emit(builder, Builtin::ballot, {is_active}));
  builder.CreateStore(builder.CreateZExt(any_runs, builder.getInt32Ty()),
                      builder.CreateGEP(builder.getInt32Ty(), words, id));
}

/// Whether a few speculatable instructions compute the value from just the kernel's arguments and the thread's indices.
bool is_rematerialisable(const Value* value, unsigned& budget) {
  const auto* const instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return true;
  if (budget == 0 || !can_speculate(*instruction)) return false;
  --budget;
  return all_of(instruction->operand_values(),
                [&](const Value* operand) { return is_rematerialisable(operand, budget); });
}

/// Copies the instructions that `is_kept` does not accept, so that any thread may execute them.
Value* recompute(IRBuilderBase& builder, Value* value, DenseMap<Value*, Value*>& copies,
                 function_ref<bool(Value*)> is_kept) {
  if (is_kept(value)) return value;
  if (Value* known = copies.lookup(value)) return known;
  Instruction* const copy = cast<Instruction>(value)->clone();
  copy->dropUBImplyingAttrsAndMetadata();
  for (Use& operand : copy->operands()) operand = recompute(builder, operand, copies, is_kept);
  if (copy->isIntDivRem() && !isKnownNonZero(copy->getOperand(1), builder.GetInsertBlock()->getDataLayout()))
    copy->setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umax, builder.CreateFreeze(copy->getOperand(1)),
                                                      ConstantInt::get(copy->getType(), 1)));
  return copies[value] = builder.Insert(copy);
}

/// Applies a linearisation. Each thread's position and live values are kept in allocas, which are promoted to registers
/// at the end.
class Rewriter {
 public:
  Rewriter(const Linearisation& path, const PredicationHooks& hooks)
      : path_(path), order_(path.order()), function_(order_.function()), hooks_(hooks), b_(function_.getContext()) {}

  void run() {
    start_ = BasicBlock::Create(b_.getContext(), "", &function_, &function_.front());
    for (const PathSegment& segment : path_.segments()) {
      heads_[segment.first] = new_block(segment.first);
      for (const unsigned position : seq_inclusive(segment.first, segment.last)) {
        positions_[&order_[position]] = position;
        if (segment.kind != Kind::code) common_blocks_.insert(&order_[position]);
      }
    }
    BranchInst::Create(heads_.at(0), start_);
    // Values are recomputed for inactive threads first, while the linearisation still matches the code.
    for (const PathSegment& segment : path_.segments()) compute_for_all(segment);
    for (const PathSegment& segment : path_.segments())
      for (const unsigned entry : segment.entries) demote_phis(entry);
    for (const PathSegment& segment : path_.segments())
      segment.kind == Kind::code ? build_code(segment) : build_common(segment);
    for (const auto& [old, value] : replacements_) {
      if (defined_for_all_.erase(old)) defined_for_all_.insert(value);
      replace(*old, value);
    }
    EliminateUnreachableBlocks(function_);
    gather_allocas(function_);
    repair_dominance();
    DominatorTree dominators(function_);
    PromoteMemToReg(variables_, dominators);
  }

 private:
  BasicBlock* new_block(unsigned position) {
    BasicBlock* const block = BasicBlock::Create(b_.getContext(), "", &function_);
    positions_[block] = position;
    return block;
  }

  Value* load(AllocaInst* variable) { return b_.CreateLoad(variable->getAllocatedType(), variable); }

  /// Creates a variable that is live between positions `first` and `last`. It is reset to `unset` in each iteration of
  /// the loop around them, so that no register carries a stale value across iterations.
  AllocaInst* declare(Constant* unset, unsigned first, unsigned last) {
    IRBuilder<> builder(start_, start_->begin());
    AllocaInst* const variable = variables_.emplace_back(builder.CreateAlloca(unset->getType()));
    builder.CreateStore(unset, variable);
    if (const std::optional<unsigned> header = order_.loop_around(first, last))
      IRBuilder<>(heads_.at(*header), heads_.at(*header)->begin()).CreateStore(unset, variable);
    return variable;
  }

  /// The flag that says whether a thread waits at the block.
  AllocaInst* waits_at(unsigned position) {
    AllocaInst*& flag = flags_[position];
    if (flag == nullptr) flag = declare(b_.getFalse(), 0, UINT_MAX);
    return flag;
  }

  Value* take_flag(unsigned position) {
    Value* const flag = load(waits_at(position));
    b_.CreateStore(b_.getFalse(), waits_at(position));
    return flag;
  }

  /// Recomputes an available value for all threads, at the builder's insertion point.
  Value* for_all_threads(Value* value, DenseMap<Value*, Value*>& copies) {
    return recompute(b_, value, copies, [&](Value* operand) {
      if (path_.is_defined_for_all(*operand)) defined_for_all_.insert(operand);
      return path_.is_defined_for_all(*operand);
    });
  }

  /// Gives every thread the condition of a branch that all follow, or the counters of a loop.
  void compute_for_all(const PathSegment& segment) {
    BasicBlock& block = order_[segment.first];
    auto* const branch = dyn_cast<BranchInst>(block.getTerminator());
    b_.SetInsertPoint(block.getTerminator());
    DenseMap<Value*, Value*> copies;
    if (segment.kind == Kind::branch && !segment.all_active)
      branch->setCondition(for_all_threads(branch->getCondition(), copies));
    if (segment.kind != Kind::loop_edge) return;
    for (PHINode& merge : branch->getSuccessor(0)->phis()) {
      if (!is_counter(merge)) continue;
      counters_.insert(&merge);
      merge.setIncomingValueForBlock(&block, for_all_threads(merge.getIncomingValueForBlock(&block), copies));
    }
  }

  bool is_counter(const PHINode& merge) const {
    return path_.is_available(merge) &&
           all_of(merge.incoming_values(), [&](const Value* value) { return path_.is_available(*value); });
  }

  /// Demotes the block's phis to variables. Only active threads write such a variable, unless it is a loop counter.
  void demote_phis(unsigned position) {
    BasicBlock& block = order_[position];
    for (PHINode& merge : make_early_inc_range(block.phis())) {
      const bool for_all = counters_.contains(&merge);
      unsigned first = position, last = position;
      for (const BasicBlock* from : merge.blocks()) {
        first = std::min(first, positions_.lookup(from));
        last = std::max(last, positions_.lookup(from));
      }
      AllocaInst* const variable = declare(PoisonValue::get(merge.getType()), first, last);
      for (const auto [value, from] : zip(merge.incoming_values(), merge.blocks())) {
        // All threads run the block of a collective, branch or loop edge, but only the active ones run its predecessor.
        b_.SetInsertPoint(
            (common_blocks_.contains(from) && !for_all ? from->getSinglePredecessor() : from)->getTerminator());
        b_.CreateStore(value, variable);
      }
      for_all ? b_.SetInsertPoint(heads_.at(position)) : b_.SetInsertPoint(&block, block.getFirstNonPHIIt());
      Value* const value = load(variable);
      if (defined_for_all_.erase(&merge)) defined_for_all_.insert(value);
      replace(merge, value);
    }
  }

  void go_to(ArrayRef<unsigned> next) {
    next.empty() ? static_cast<void>(b_.CreateUnreachable()) : static_cast<void>(b_.CreateBr(heads_.at(next.front())));
  }

  /// Branches to `to` if the condition holds, and otherwise continues in a new block.
  void branch_if(Value* condition, BasicBlock* to) {
    BasicBlock* const rest = new_block(positions_.at(b_.GetInsertBlock()));
    b_.CreateCondBr(condition, to, rest);
    b_.SetInsertPoint(rest);
  }

  void build_code(const PathSegment& segment) {
    BasicBlock* const end = new_block(segment.last);
    b_.SetInsertPoint(heads_.at(segment.first));
    const auto flags = map_to_vector(segment.entries, [&](unsigned entry) { return take_flag(entry); });
    for (const auto [entry, flag] : drop_end(zip(segment.entries, flags), segment.all_active ? 1 : 0))
      branch_if(flag, &order_[entry]);
    b_.CreateBr(segment.all_active ? &order_[segment.entries.back()] : end);

    SmallDenseMap<unsigned, BasicBlock*> exits;
    for (const unsigned position : seq_inclusive(segment.first, segment.last)) {
      Instruction* const branch = order_[position].getTerminator();
      for (const unsigned index : seq(branch->getNumSuccessors())) {
        const std::optional<unsigned> to = order_.position_of(branch->getSuccessor(index));
        if (!to || *to <= segment.last) continue;
        BasicBlock*& exit = exits[*to];
        if (exit == nullptr) {
          b_.SetInsertPoint(exit = new_block(segment.last));
          b_.CreateStore(b_.getTrue(), waits_at(*to));
          b_.CreateBr(end);
        }
        branch->setSuccessor(index, exit);
      }
    }
    b_.SetInsertPoint(end);
    if (!segment.failing.empty()) branch_if(has_failed(segment), heads_.at(segment.if_failed));
    go_to(segment.next);
  }

  Value* has_failed(const PathSegment& segment) {
    Value* failed = b_.getFalse();
    for (const unsigned position : segment.failing) failed = b_.CreateOr(load(waits_at(position)), failed);
    return failed;
  }

  Value* any_thread(Value* flag) {
    if (order_.scope() == Scope::group) return emit(b_, Builtin::barrier_any, {flag});
    return b_.CreateIsNotNull(emit(b_, Builtin::ballot, {flag}));
  }

  void vote_on_failure(const PathSegment& segment) {
    BasicBlock* const stop = new_block(segment.first);
    Value* const failed = has_failed(segment);
    if (hooks_.before_failure_vote) hooks_.before_failure_vote(b_, failed);
    positions_[b_.GetInsertBlock()] = segment.first;
    branch_if(any_thread(failed), stop);
    const IRBuilderBase::InsertPointGuard restore(b_);
    b_.SetInsertPoint(stop);
    b_.CreateStore(b_.getTrue(), waits_at(order_.failure_exit()));
    go_to(segment.if_failed);
  }

  void build_common(const PathSegment& segment) {
    BasicBlock& block = order_[segment.first];
    CallInst* const collective = order_.collective_at(segment.first);
    b_.SetInsertPoint(heads_.at(segment.first));
    b_.SetCurrentDebugLocation(block.front().getDebugLoc());
    Value* is_active = take_flag(segment.first);
    if (segment.all_active) is_active = b_.getTrue();
    if (!segment.failing.empty()) vote_on_failure(segment);
    if (segment.if_none_active) branch_if(b_.CreateNot(any_thread(is_active)), heads_.at(*segment.if_none_active));
    if (hooks_.before_collective && collective != nullptr && !segment.all_active)
      hooks_.before_collective(b_, *collective, is_active);

    auto* const branch = cast<BranchInst>(block.getTerminator());
    b_.GetInsertBlock()->splice(b_.GetInsertPoint(), &block, block.begin(), branch->getIterator());
    if (collective != nullptr) adapt_collective(segment, *collective, is_active);

    SmallVector<BasicBlock*, 2> edges;
    for ([[maybe_unused]] const unsigned next : segment.next) edges.push_back(new_block(segment.first));
    edges.size() == 2 ? b_.CreateCondBr(branch->getCondition(), edges[0], edges[1]) : b_.CreateBr(edges[0]);
    for (const auto [edge, successor, next] : zip(edges, order_.successors_of(segment.first), segment.next)) {
      b_.SetInsertPoint(edge);
      b_.CreateStore(b_.CreateOr(load(waits_at(successor)), is_active), waits_at(successor));
      go_to(next);
    }
  }

  void adapt_collective(const PathSegment& segment, CallInst& collective, Value* is_active) {
    const IRBuilderBase::InsertPointGuard restore(b_);
    b_.SetInsertPoint(&collective);
    const Builtin builtin = *builtin_of(collective);
    const bool has_voted = order_.scope() == Scope::group && (segment.if_none_active || !segment.failing.empty());
    if (builtin == Builtin::barrier && has_voted) {
      replacements_.emplace_back(&collective, nullptr);
    } else if (segment.all_active) {
      return;
    } else if (builtin == wholeness_builtin(order_.scope())) {
      if (order_.scope() == Scope::group) record_active_subgroups(b_, collective.getArgOperand(0), is_active);
      replacements_.emplace_back(&collective, b_.CreateNot(any_thread(b_.CreateNot(is_active))));
    } else if (builtin == Builtin::ballot || builtin == Builtin::barrier_any) {
      collective.setArgOperand(0, b_.CreateLogicalAnd(is_active, collective.getArgOperand(0)));
    }
  }

  /// Repairs each use that its definition no longer dominates, by recomputing the value or passing it through a
  /// variable.
  void repair_dominance() {
    const DominatorTree dominators(function_);
    DenseMap<Instruction*, DenseMap<Value*, Value*>> copies;
    for (Instruction* value : all<Instruction>(function_)) {
      SmallVector<std::pair<Use*, Instruction*>> stranded;
      const unsigned first = positions_.lookup(value->getParent());
      unsigned last = first;
      for (Use& use : value->uses()) {
        if (dominators.dominates(value, use)) continue;
        auto* place = cast<Instruction>(use.getUser());
        if (const auto* merge = dyn_cast<PHINode>(place)) place = merge->getIncomingBlock(use)->getTerminator();
        stranded.emplace_back(&use, place);
        last = std::max(last, positions_.lookup_or(place->getParent(), UINT_MAX));
      }
      if (stranded.empty()) continue;
      // A variable would hide that the value is uniform, or how it varies from thread to thread.
      if (unsigned budget = 24; is_rematerialisable(value, budget)) {
        for (const auto& [use, place] : stranded) {
          IRBuilder<> builder(place);
          use->set(recompute(builder, value, copies[place], [](Value* operand) { return !isa<Instruction>(operand); }));
        }
        continue;
      }
      // Inactive threads branch on the values that they have, so those must be defined and equal even where they are
      // unused.
      Type* const type = value->getType();
      AllocaInst* const variable = declare(
          defined_for_all_.contains(value) ? Constant::getNullValue(type) : PoisonValue::get(type), first, last);
      IRBuilder<>(&**value->getInsertionPointAfterDef()).CreateStore(value, variable);
      SmallDenseMap<Instruction*, Value*> loads;
      for (const auto& [use, place] : stranded) {
        Value*& loaded = loads[place];
        if (loaded == nullptr) loaded = IRBuilder<>(place).CreateLoad(type, variable);
        use->set(loaded);
      }
    }
  }

  const Linearisation& path_;
  const BlockOrder& order_;
  Function& function_;
  const PredicationHooks& hooks_;
  IRBuilder<> b_;
  BasicBlock* start_ = nullptr;
  std::map<unsigned, BasicBlock*> heads_;  ///< the first block of each segment
  DenseMap<const BasicBlock*, unsigned> positions_;
  SmallPtrSet<const BasicBlock*, 16> common_blocks_;
  SmallPtrSet<const Value*, 16> defined_for_all_, counters_;
  std::map<unsigned, AllocaInst*> flags_;
  SmallVector<AllocaInst*> variables_;
  SmallVector<std::pair<CallInst*, Value*>> replacements_;
};

/// Now that whole subgroups execute every ballot, one that repeats an earlier one has the same result.
void reuse_ballots(Function& function) {
  const DominatorTree dominators(function);
  DenseMap<Value*, SmallVector<CallInst*, 2>> earlier;
  for (const DomTreeNode* node : depth_first(dominators.getRootNode())) {
    for (Instruction& instruction : make_early_inc_range(*node->getBlock())) {
      if (builtin_of(instruction) != Builtin::ballot) continue;
      auto& alike = earlier[instruction.getOperand(0)];
      const auto* same = find_if(alike, [&](CallInst* ballot) { return dominators.dominates(ballot, &instruction); });
      same != alike.end() ? replace(instruction, *same) : alike.push_back(cast<CallInst>(&instruction));
    }
  }
}

}  // namespace

void assume_whole(Function& function, Scope scope, bool answer) {
  for (CallInst* query : calls_of(function, wholeness_builtin(scope))) answer_wholeness(*query, answer);
}

void predicate(const Linearisation& path, Optimiser& optimiser, const PredicationHooks& hooks) {
  Function& function = path.order().function();
  const Scope scope = path.order().scope();
  if (path.first_divergent_segment() != nullptr) Rewriter(path, hooks).run();
  assume_whole(function, scope);
  // Most flags are constants or copies of each other.
  constexpr StringLiteral fold_flags =
      "sccp,simplifycfg<no-speculate-blocks>,instcombine<no-verify-fixpoint>,early-cse,simplifycfg<no-speculate-"
      "blocks>";
  optimiser.run(function, fold_flags);
  optimiser.run(function, fold_flags);
  if (scope == Scope::subgroup && path.order().failures() == Failures::ignored) reuse_ballots(function);
  optimiser.run(function, "adce,simplifycfg<no-speculate-blocks>");
}

}  // namespace weft::compiler
