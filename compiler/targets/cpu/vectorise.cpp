#include "compiler/targets/cpu/vectorise.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/targets/cpu/accesses.hpp"
#include "compiler/targets/cpu/atomics.hpp"
#include "compiler/targets/cpu/divergence.hpp"
#include "compiler/targets/cpu/failure_paths.hpp"
#include "compiler/targets/cpu/fast_path.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"
#include "compiler/targets/cpu/lane_pattern.hpp"
#include "compiler/targets/cpu/lanes.hpp"
#include "compiler/targets/cpu/operations.hpp"
#include "compiler/targets/cpu/private_arrays.hpp"
#include "compiler/targets/cpu/striding.hpp"

namespace weft::compiler {
namespace {

bool has_barrier(ArrayRef<Statement> sequence) {
  return any_of(sequence, [](const Statement& statement) {
    return statement.kind == Statement::Kind::code &&
           any_of(*statement.block, [](const Instruction& each) { return builtin_of(each) == Builtin::barrier; });
  });
}

using Kind = Statement::Kind;

/// An arm of at most this many operations costs less to run for no lane than to branch around.
constexpr unsigned max_speculated_cost = 12;
/// The most branch conditions that are frozen. A freeze gives better code than a select, but LLVM searches all the
/// dominating blocks whenever it visits one.
constexpr unsigned max_frozen_conditions = 128;

/// Builds the vector version of each scalar function that is still called. Its last parameter is the mask.
class VectorFunctions {
 public:
  VectorFunctions(const VectorOptions& options, Optimiser& optimiser) : options_(options), optimiser_(optimiser) {}

  Function& build(Function& scalar, bool parameters_vary);

 private:
  const VectorOptions& options_;
  Optimiser& optimiser_;
  DenseMap<Function*, Function*> built_;
};

class Vectoriser {
 public:
  Vectoriser(Function& scalar, Function& vector, const VectorOptions& options, const Divergence& divergence,
             VectorFunctions& functions)
      : b_(vector, options, divergence), divergence_(divergence), functions_(functions) {
    for (const auto [from, to] : zip(scalar.args(), vector.args()))
      b_.forms[&from] = b_.is_uniform(&from) ? Lanes::Forms{&to} : Lanes::Forms{.vector = &to};
    if (vector.arg_size() > scalar.arg_size()) b_.mask = vector.getArg(scalar.arg_size());
    if (!vector.getReturnType()->isVoidTy()) result_ = b_.CreateAlloca(vector.getReturnType());
    const DominatorTree dominators(scalar);
    LoopInfo loops(dominators);
    declare_phis(scalar, dominators, loops);
    if (vector.getReturnType()->isVoidTy()) striding_ = find_striding_loops(b_, loops);
  }

  void build(const Sequence& body, bool has_fast_path) {
    Join end{b_.new_block()};
    Value* const entering = b_.mask;
    BasicBlock* const masked_version = b_.fallback = has_fast_path ? b_.new_block() : nullptr;
    run_until(body, end, end);
    if (masked_version != nullptr && !pred_empty(masked_version)) {
      b_.SetInsertPoint(masked_version);
      b_.mask = entering;
      b_.fallback = nullptr;
      run_until(body, end, end);
    } else if (masked_version != nullptr) {
      masked_version->eraseFromParent();
    }
    enter(end);
    if (result_ == nullptr) {
      b_.CreateRetVoid();
    } else {
      b_.CreateRet(load(result_));
    }
  }

 private:
  /// A block that control may reach from several places, each with its own mask.
  struct Join {
    BasicBlock* block;
    SmallVector<std::pair<Value*, BasicBlock*>> arrivals = {};
  };

  struct Variables {
    AllocaInst *base = nullptr, *guard = nullptr, *vector = nullptr;
  };

  Value* no_lanes() { return Constant::getNullValue(b_.mask->getType()); }
  Value* load(AllocaInst* variable) {
    return variable == nullptr ? nullptr : b_.CreateLoad(variable->getAllocatedType(), variable);
  }

  AllocaInst* declare(Type* type) {
    BasicBlock& entry = b_.GetInsertBlock()->getParent()->front();
    return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }

  void declare_phis(Function& scalar, const DominatorTree& dominators, const LoopInfo& loops) {
    for (PHINode* merge : all<PHINode>(scalar)) {
      const LanePattern& pattern = b_.pattern_of(merge);
      Variables& variables = phis_[merge];
      if (!pattern.varying) variables.base = declare(merge->getType());
      if (pattern.guarded) variables.guard = declare(b_.getInt1Ty());
      if (!pattern.is_exact()) variables.vector = declare(b_.widened(merge->getType()));
      BasicBlock* const block = merge->getParent();
      if (!divergence_.is_mixed(*block)) continue;
      const Loop* const left = loops.getLoopFor(merge->getIncomingBlock(0));
      const bool is_exit = left != nullptr && !left->contains(block);
      reset_at_[is_exit ? left->getLoopPreheader() : dominators.getNode(block)->getIDom()->getBlock()].push_back(
          variables.vector);
    }
  }

  void go_to(Join& join_point, Value* mask) {
    join_point.arrivals.emplace_back(mask, b_.GetInsertBlock());
    b_.CreateBr(join_point.block);
  }

  /// Jumps to the join if no lane is active, and otherwise continues in a new block.
  void skip_to_if_idle(Join& join_point) {
    BasicBlock* const rest = b_.new_block();
    join_point.arrivals.emplace_back(b_.mask, b_.GetInsertBlock());
    b_.CreateCondBr(b_.any(b_.mask), rest, join_point.block);
    b_.SetInsertPoint(rest);
  }

  /// Continues in the join's block with the merged mask, and returns whether the block is reachable.
  bool enter(const Join& join_point) {
    b_.SetInsertPoint(join_point.block);
    if (join_point.arrivals.empty()) return false;
    b_.mask = join_point.arrivals.front().first;
    if (all_equal(make_first_range(join_point.arrivals))) return true;
    PHINode* const merge = b_.CreatePHI(b_.mask->getType(), join_point.arrivals.size());
    for (const auto& [mask, from] : join_point.arrivals) merge->addIncoming(mask, from);
    b_.mask = merge;
    return true;
  }

  bool enter_if_reached(const Join& join_point) {
    if (enter(join_point)) return true;
    b_.CreateUnreachable();
    return false;
  }

  /// Emits the sequence, and returns whether control may fall through its end.
  bool run(const Sequence& sequence) {
    return all_of(sequence, [&](const Statement& statement) { return run(statement); });
  }

  void run_until(const Sequence& sequence, Join& end, Join& when_idle) {
    Join* const outer = std::exchange(when_idle_, &when_idle);
    if (run(sequence)) go_to(end, b_.mask);
    when_idle_ = outer;
  }

  bool run(const Statement& statement) {
    switch (statement.kind) {
      case Kind::code: code(*statement.block); return true;
      case Kind::assign_phis: assign_phis(*statement.block, *statement.from); return true;
      case Kind::clear_flag: {
        Type* const type = divergence_.is_mixed(*statement.block) ? b_.mask->getType() : b_.getInt1Ty();
        b_.CreateStore(Constant::getNullValue(type), flags_[statement.block] = declare(type));
        return true;
      }
      case Kind::set_flag: {
        AllocaInst* const flag = flags_.at(statement.block);
        b_.CreateStore(divergence_.is_mixed(*statement.block) ? b_.CreateOr(load(flag), b_.mask) : b_.getTrue(), flag);
        return true;
      }
      case Kind::if_flag: return branch(statement, load(flags_.at(statement.block)));
      case Kind::if_condition: return branch(statement, b_.compact(statement.value));
      case Kind::loop: return loop(statement);
      case Kind::return_value:
      case Kind::break_loop:
        set_result(statement);
        go_to(*when_idle_, no_lanes());
        return false;
    }
    reportFatalInternalError("weft: a statement is of no known kind");
  }

  void assign(AllocaInst* variable, Value* vector) {
    b_.CreateStore(b_.CreateSelect(b_.mask, vector, load(variable)), variable);
  }

  void set_result(const Statement& exit_statement) {
    if (exit_statement.value != nullptr) assign(result_, b_.vector(exit_statement.value));
  }

  void assign_phis(BasicBlock& block, const BasicBlock& from) {
    // Phis' values were read when their block began, so one assignment does not affect the next.
    for (const PHINode& merge : block.phis()) {
      Value* const value = merge.getIncomingValueForBlock(&from);
      const Variables& variables = phis_.at(&merge);
      if (isa<UndefValue>(value)) {
        if (variables.guard != nullptr) b_.CreateStore(b_.getFalse(), variables.guard);
      } else if (divergence_.is_mixed(block)) {
        assign(variables.vector, b_.vector(value));
      } else {
        if (variables.base != nullptr) b_.CreateStore(b_.base(value), variables.base);
        if (variables.guard != nullptr) b_.CreateStore(b_.guard(value), variables.guard);
        if (variables.vector != nullptr) b_.CreateStore(b_.vector(value), variables.vector);
      }
    }
  }

  void code(BasicBlock& block) {
    // Resets the phis' variables, or the lanes that are never assigned would seem to carry values around the outer
    // loops.
    for (AllocaInst* variable : reset_at_.lookup(&block))
      b_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
    const std::vector<AccessGroup> groups = group_accesses(b_, block);
    SmallDenseMap<const Instruction*, const AccessGroup*> led;
    for (const AccessGroup& group : groups) led[group.leader()] = &group;

    for (Instruction& instruction : drop_end(block)) {
      b_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (const auto* merge = dyn_cast<PHINode>(&instruction)) {
        const Variables& variables = phis_.at(merge);
        b_.forms[merge] = {load(variables.base), load(variables.guard), load(variables.vector)};
      } else if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic()) {
        if (const AccessGroup* group = led.lookup(&instruction)) translate_accesses(b_, *group);
      } else {
        if (has_effect(instruction)) b_.fallback = nullptr;  // A fallback midway would repeat side effects.
        const Lanes::Forms forms = other(instruction);
        b_.forms[&instruction] = forms;
      }
      if (has_effect(instruction)) b_.fallback = nullptr;
    }
  }

  Lanes::Forms other(Instruction& instruction) {
    if (isa<FenceInst>(instruction)) return {b_.Insert(instruction.clone())};
    if (instruction.isAtomic()) return translate_atomic(b_, instruction);
    auto* const call = dyn_cast<CallInst>(&instruction);
    Function* const callee = call != nullptr ? callee_of(*call) : nullptr;
    if (callee == nullptr || callee->isDeclaration()) return translate(b_, instruction);
    if (is_failure_path(*callee)) {
      copy_with(b_, *call, map_to_vector(call->args(), [&](Value* argument) {
                  Value* const value = b_.compact(argument);
                  return value->getType()->isVectorTy() ? b_.CreateExtractElement(value, b_.first_active()) : value;
                }));
      return {};
    }
    if (b_.is_uniform(call)) return translate(b_, instruction);
    auto arguments = map_to_vector(call->args(), [&](Value* argument) { return b_.vector(argument); });
    arguments.push_back(b_.mask);
    Function& wide = functions_.build(*callee, true);
    CallInst* const result = b_.CreateCall(&wide, arguments);
    result->setCallingConv(wide.getCallingConv());
    return {.vector = result};
  }

  bool branch(const Statement& statement, Value* condition) {
    if (divergence_.diverges(statement)) {
      if (!b_.can_fall_back() || !(statement.kind == Kind::if_flag || follows_from_position(b_, statement.value)))
        return branch_under_masks(statement, condition);
      condition = statement.kind == Kind::if_flag ? agree_on_lanes(b_, condition)
                                                  : b_.CreateFreeze(agree_on(b_, statement.value));
    }
    BasicBlock *const body = b_.new_block(), *const otherwise = b_.new_block();
    b_.CreateCondBr(condition, statement.expected ? body : otherwise, statement.expected ? otherwise : body);
    Join after{b_.new_block()};
    Value* const before = b_.mask;
    const bool is_full_before = b_.is_full();
    BasicBlock *const fallback_before = b_.fallback, *fallback_after = b_.fallback;
    for (const auto& [block, arm] : {std::pair(body, &statement.body), std::pair(otherwise, &statement.otherwise)}) {
      b_.SetInsertPoint(block);
      b_.mask = before;
      b_.fallback = fallback_before;
      const std::size_t arrived = after.arrivals.size();
      run_until(*arm, after, *when_idle_);
      if (b_.fallback == nullptr && (after.arrivals.size() != arrived || !is_full_before)) fallback_after = nullptr;
    }
    b_.fallback = fallback_after;
    return enter_if_reached(after);
  }

  bool branch_under_masks(const Statement& statement, Value* condition) {
    Value* const before = b_.mask;
    // An inactive lane's condition may be poison, which a freeze or a select keeps out of the masks.
    const bool freezes = ++masked_branches_ <= max_frozen_conditions;
    Value* taken = statement.expected ? condition : b_.CreateNot(condition);
    if (freezes) taken = b_.CreateFreeze(taken);
    const auto among_active = [&](Value* lanes) {
      return freezes ? b_.CreateAnd(lanes, before) : b_.CreateLogicalAnd(before, lanes);
    };
    Value* const from_body = arm(statement.body, among_active(taken));
    Value* const from_otherwise = arm(statement.otherwise, among_active(b_.CreateNot(taken)));
    if (!may_exit(statement)) {
      b_.mask = before;
      return true;
    }
    b_.mask = from_body == no_lanes() ? from_otherwise : b_.CreateOr(from_body, from_otherwise);
    skip_to_if_idle(*when_idle_);
    return true;
  }

  /// Emits one arm of a divergent branch under `mask`, and returns the mask of the lanes that fall through its end.
  Value* arm(const Sequence& sequence, Value* mask) {
    b_.mask = mask;
    const bool ends_with_exit = !sequence.empty() && is_exit_statement(sequence.back());
    if (const ArrayRef<Statement> work = ArrayRef(sequence).drop_back(ends_with_exit ? 1 : 0);
        cost(work) <= (ends_with_exit && b_.looping == Lanes::Looping::striding ? 0 : max_speculated_cost)) {
      for (const Statement& statement : work) run(statement);
      if (ends_with_exit) set_result(sequence.back());
    } else {
      Join after{b_.new_block()};
      skip_to_if_idle(after);
      run_until(sequence, after, after);
      enter(after);
    }
    return ends_with_exit ? no_lanes() : b_.mask;
  }

  bool loop(const Statement& statement) {
    Value* const before = b_.mask;
    Join again{b_.new_block()}, after{b_.new_block()};
    go_to(again, before);
    b_.SetInsertPoint(again.block);
    PHINode* const running = divergence_.diverges(statement) ? b_.CreatePHI(before->getType(), 2) : nullptr;
    if (running != nullptr) b_.mask = running;
    const bool strides = striding_.contains(statement.body.front().block);
    const auto outer = std::exchange(b_.looping, strides                       ? Lanes::Looping::striding
                                                 : has_barrier(statement.body) ? Lanes::Looping::with_barriers
                                                                               : Lanes::Looping::plain);
    Join pause{strides ? b_.new_block() : nullptr};
    run_until(statement.body, strides ? pause : again, after);
    if (strides && enter_if_reached(pause)) {
      emit(b_, Builtin::yield);
      go_to(again, b_.mask);
    }
    b_.looping = outer;
    if (running != nullptr)
      for (const auto& [mask, from] : again.arrivals) running->addIncoming(mask, from);
    const bool ends = enter_if_reached(after);
    b_.mask = before;
    return ends;
  }

  static bool is_exit_statement(const Statement& statement) {
    return statement.kind == Kind::break_loop || statement.kind == Kind::return_value;
  }

  /// Whether a lane may leave the statement by a break or a return. No loop has a return inside.
  static bool may_exit(const Statement& statement) {
    return is_exit_statement(statement) || (statement.kind != Kind::loop && (any_of(statement.body, may_exit) ||
                                                                             any_of(statement.otherwise, may_exit)));
  }

  /// Estimates the number of operations. The result exceeds `max_speculated_cost` for code that must not run without an
  /// active lane.
  unsigned cost(ArrayRef<Statement> sequence) const {
    constexpr unsigned too_costly = max_speculated_cost + 1;
    unsigned total = 0;
    for (const Statement& statement : sequence) {
      if (total >= too_costly || is_exit_statement(statement) || statement.kind == Kind::loop) return too_costly;
      if (statement.kind == Kind::assign_phis) total += range_size(statement.block->phis());
      if (statement.kind == Kind::if_flag || statement.kind == Kind::if_condition)
        total += divergence_.diverges(statement) ? 2 + cost(statement.body) + cost(statement.otherwise) : too_costly;
      if (statement.kind != Kind::code) continue;
      for (const Instruction& instruction : drop_end(*statement.block)) {
        if (isa<PHINode>(instruction)) continue;
        const auto* const call = dyn_cast<CallInst>(&instruction);
        const bool is_slow =
            instruction.getOpcode() == Instruction::FDiv || instruction.isIntDivRem() ||
            (call != nullptr && (!isa<IntrinsicInst>(call) || call->getIntrinsicID() == Intrinsic::sqrt));
        total += is_slow || instruction.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&instruction)
                     ? too_costly
                     : 1;
      }
    }
    return total;
  }

  Lanes b_;
  const Divergence& divergence_;
  VectorFunctions& functions_;
  DenseMap<const PHINode*, Variables> phis_;
  DenseMap<const BasicBlock*, AllocaInst*> flags_;
  DenseMap<const BasicBlock*, SmallVector<AllocaInst*>> reset_at_;
  SmallPtrSet<const BasicBlock*, 2> striding_;
  AllocaInst* result_ = nullptr;
  unsigned masked_branches_ = 0;
  /// Where control goes once every lane has left: the end of the innermost divergent arm, loop or function.
  Join* when_idle_ = nullptr;
};

Function& VectorFunctions::build(Function& scalar, bool parameters_vary) {
  if (Function* known = built_.lookup(&scalar)) return *known;
  FunctionType* type = scalar.getFunctionType();
  if (parameters_vary) {
    const auto widened = [&](Type* element) -> Type* { return FixedVectorType::get(element, options_.width); };
    auto parameters = map_to_vector(type->params(), widened);
    parameters.push_back(widened(Type::getInt1Ty(scalar.getContext())));
    type = FunctionType::get(widened(type->getReturnType()), parameters, false);
  }
  Function& vector = *Function::Create(type, GlobalValue::InternalLinkage, "", scalar.getParent());
  if (parameters_vary) {
    vector.setCallingConv(CallingConv::Fast);
  } else {
    vector.setAttributes(scalar.getAttributes());
  }
  vector.setDoesNotThrow();

  // Uniform calls still use the scalar function, whose variables are for one thread.
  ValueToValueMapTy unused;
  Function& body = *CloneFunction(&scalar, unused);
  replicate_variables_per_lane(body, options_.width);
  const Sequence form = nest(body, optimiser_);
  const Divergence divergence(body, form, options_.width, parameters_vary);
  Vectoriser(body, vector, options_, divergence, *this).build(form, !parameters_vary && wants_fast_path(body, form));
  body.eraseFromParent();
  removeUnreachableBlocks(vector);
  gather_allocas(vector);
  optimiser_.run(vector, "mem2reg");
  return *(built_[&scalar] = &vector);
}

}  // namespace

void vectorise(Function& step, const image::Variant& variant, const ThreadLayout& layout, Optimiser& optimiser,
               Diagnostics& diagnostics) {
  const VectorOptions options{instruction_set_of(variant), layout.width, diagnostics};
  Function& vector = VectorFunctions(options, optimiser).build(step, false);
  vector.takeName(&step);
  vector.setLinkage(step.getLinkage());
  step.eraseFromParent();
}

}  // namespace weft::compiler
