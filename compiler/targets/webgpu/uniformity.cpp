#include "compiler/targets/webgpu/uniformity.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"

namespace weft::compiler {
namespace {

using Kind = Statement::Kind;

/// A simpler analysis than WGSL's, which never proves more: a variable is uniform only if all its assignments are.
class UniformityProof {
 public:
  explicit UniformityProof(const Sequence& body) {
    if (!find_barriers(body)) return;
    find_breaks(body, false);
    for (std::size_t known = -1; std::exchange(known, varying_.size()) != varying_.size();) visit(body, true, nullptr);
  }

  DenseSet<const Statement*> unproven;

 private:
  bool find_barriers(const Sequence& sequence) {
    bool found = false;
    for (const Statement& statement : sequence) {
      const bool in_body = find_barriers(statement.body), in_other = find_barriers(statement.otherwise);
      const bool in_code = statement.kind == Kind::code &&
                           any_of(*statement.block, [](const Instruction& each) { return is_group_barrier(each); });
      if (in_body || in_other) must_be_uniform_.insert(&statement);
      found |= in_body || in_other || in_code;
    }
    return found;
  }

  /// Returns whether the sequence may leave a loop that has a barrier.
  bool find_breaks(const Sequence& sequence, bool in_loop_with_barrier) {
    bool found = false;
    for (const Statement& statement : sequence) {
      if (statement.kind == Kind::loop) {
        find_breaks(statement.body, must_be_uniform_.contains(&statement));
        continue;
      }
      const bool in_body = find_breaks(statement.body, in_loop_with_barrier),
                 in_other = find_breaks(statement.otherwise, in_loop_with_barrier);
      if (in_body || in_other) must_be_uniform_.insert(&statement);
      found |= in_body || in_other || (statement.kind == Kind::break_loop && in_loop_with_barrier);
    }
    return found;
  }

  bool is_uniform(Instruction& instruction) const {
    if (const std::optional<Builtin> builtin = builtin_of(instruction))
      return is_contained({Builtin::group_id, Builtin::group_size, Builtin::subgroup_size}, *builtin);
    if (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction)) return false;
    if (address_of(instruction) != nullptr && !is_read_only(kind_of(*location_of(instruction).object))) return false;
    return none_of(instruction.operand_values(), [&](const Value* operand) { return varying_.contains(operand); });
  }

  /// A block stands for its flag, and a loop's statement for whether its threads leave together.
  void visit(const Sequence& sequence, bool together, const Statement* loop) {
    for (const Statement& statement : sequence) {
      switch (statement.kind) {
        case Kind::code:
          for (Instruction& each : make_range(statement.block->getFirstNonPHIIt(), statement.block->end()))
            if (!together || !is_uniform(each)) varying_.insert(&each);
          break;
        case Kind::assign_phis:
          for (const PHINode& merge : statement.block->phis())
            if (!together || varying_.contains(merge.getIncomingValueForBlock(statement.from))) varying_.insert(&merge);
          break;
        case Kind::clear_flag:
        case Kind::set_flag:
          if (!together) varying_.insert(statement.block);
          break;
        case Kind::if_flag:
        case Kind::if_condition: visit_branch(statement, together, loop); break;
        case Kind::loop: visit(statement.body, together && !varying_.contains(&statement), &statement); break;
        case Kind::break_loop:
          if (!together) varying_.insert(loop);
          break;
        case Kind::return_value: break;
      }
    }
  }

  void visit_branch(const Statement& branch, bool together, const Statement* loop) {
    if (varying_.contains(branch.kind == Kind::if_flag ? branch.block : branch.value)) {
      if (must_be_uniform_.contains(&branch)) {
        unproven.insert(&branch);
      } else {
        together = false;
      }
    }
    visit(branch.body, together, loop);
    visit(branch.otherwise, together, loop);
  }

  DenseSet<const Statement*> must_be_uniform_;
  DenseSet<const void*> varying_;
};

}  // namespace

void join_returns(Function& entry) {
  if (calls_of(entry, Builtin::barrier).empty()) return;
  const SmallVector<Instruction*> ends =
      filter_to_vector(all<Instruction>(entry), IsaPred<ReturnInst, UnreachableInst>);
  BasicBlock* const last = BasicBlock::Create(entry.getContext(), "", &entry);
  ReturnInst::Create(entry.getContext(), last);
  for (Instruction* end : ends) ReplaceInstWithInst(end, BranchInst::Create(last));
}

DenseSet<const Statement*> find_unproven_conditions(const Sequence& body) { return UniformityProof(body).unproven; }

}  // namespace weft::compiler
