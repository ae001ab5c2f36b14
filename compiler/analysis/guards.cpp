#include "compiler/analysis/guards.hpp"

namespace weft::compiler {

using namespace PatternMatch;
using Relation = image::Guard::Relation;

namespace {

void add(Conditions& conditions, const Condition& condition) {
  if (!is_contained(conditions, condition)) conditions.push_back(condition);
}

}  // namespace

Conditions GuardFinder::to_reach(BasicBlock* block) {
  SmallVector<DomTreeNode*> unknown;
  DomTreeNode* node = dominators_.getNode(block);
  for (; node != nullptr && !known_.contains(node->getBlock()); node = node->getIDom()) unknown.push_back(node);
  Conditions conditions = node == nullptr ? Conditions() : known_.lookup(node->getBlock());
  for (DomTreeNode* below : reverse(unknown)) {
    if (DomTreeNode* above = below->getIDom();
        above != nullptr && is_contained(successors(above->getBlock()), below->getBlock()) &&
        dominators_.dominates(BasicBlockEdge(above->getBlock(), below->getBlock()), below->getBlock()))
      add_for_edge(above->getBlock(), below->getBlock(), conditions);
    known_[below->getBlock()] = conditions;
  }
  return conditions;
}

void GuardFinder::add_for_edge(BasicBlock* from, BasicBlock* to, Conditions& conditions) const {
  if (auto* branch = dyn_cast<BranchInst>(from->getTerminator())) {
    if (branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1))
      add_for(branch->getCondition(), branch->getSuccessor(0) == to, conditions);
  } else if (auto* choice = dyn_cast<SwitchInst>(from->getTerminator())) {
    if (ConstantInt* only = choice->findCaseDest(to))
      return add_comparison(choice->getCondition(), CmpInst::ICMP_EQ, only, conditions);
    for (const auto& other : choice->cases())
      if (other.getCaseSuccessor() != to)
        add_comparison(choice->getCondition(), CmpInst::ICMP_NE, other.getCaseValue(), conditions);
  }
}

void GuardFinder::add_for(Value* condition, bool outcome, Conditions& conditions) const {
  Value *left = nullptr, *right = nullptr;
  if (outcome ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
              : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
    add_for(left, outcome, conditions);
    add_for(right, outcome, conditions);
  } else if (match(condition, m_Not(m_Value(left)))) {
    add_for(left, !outcome, conditions);
  } else if (auto* comparison = dyn_cast<ICmpInst>(condition)) {
    const CmpInst::Predicate predicate = outcome ? comparison->getPredicate() : comparison->getInversePredicate();
    add_comparison(comparison->getOperand(0), predicate, comparison->getOperand(1), conditions);
    add_comparison(comparison->getOperand(1), CmpInst::getSwappedPredicate(predicate), comparison->getOperand(0),
                   conditions);
  } else if (condition->getType()->isIntegerTy()) {
    add_comparison(condition, CmpInst::ICMP_EQ, ConstantInt::getBool(condition->getContext(), outcome), conditions);
  }
}

void GuardFinder::add_comparison(Value* left, CmpInst::Predicate predicate, Value* right,
                                 Conditions& conditions) const {
  std::optional<image::Guard> guard = field(left);
  if (!guard) return;
  if (isa<ConstantPointerNull>(right)) return;  // A null pointer passes anyway.
  const auto* constant = dyn_cast<ConstantInt>(right);
  if (constant == nullptr) {
    if (ICmpInst::isGT(predicate)) add(conditions, {*guard, false});
    return;
  }
  guard->value = constant->getZExtValue();
  if (CmpInst::isSigned(predicate)) guard->flip = std::uint64_t{1} << (constant->getBitWidth() - 1);
  if (ICmpInst::isEquality(predicate)) {
    guard->relation = predicate == CmpInst::ICMP_EQ ? Relation::equal : Relation::unequal;
  } else {
    guard->relation = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate) ? Relation::below : Relation::at_least;
    if (ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate))
      guard->value = (constant->getValue() + 1).getZExtValue();
  }
  add(conditions, {*guard, true});
}

/// Returns the guard `value != 0` if `value` is a bit field of the argument block.
std::optional<image::Guard> GuardFinder::field(Value* value) const {
  if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() > 64) return std::nullopt;
  Value* inner = nullptr;
  const APInt* constant = nullptr;
  std::optional<image::Guard> guard;
  if (auto* load = dyn_cast<LoadInst>(value)) {
    std::int64_t offset = 0;
    if (GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout()) != &arguments_)
      return std::nullopt;
    guard = {.offset = static_cast<std::uint32_t>(offset),
             .bytes = static_cast<std::uint32_t>(load->getDataLayout().getTypeStoreSize(load->getType()))};
  } else if (isa<ZExtInst, TruncInst, FreezeInst>(value)) {
    guard = field(cast<Instruction>(value)->getOperand(0));
  } else if (match(value, m_And(m_Value(inner), m_APInt(constant)))) {
    guard = field(inner);
    if (guard) guard->mask &= constant->getZExtValue();
  } else if (match(value, m_LShr(m_Value(inner), m_APInt(constant))) && constant->urem(8) == 0) {
    guard = field(inner);
    const std::uint64_t skipped = constant->getZExtValue() / 8;
    if (!guard || skipped >= guard->bytes) return std::nullopt;
    guard->offset += skipped;
    guard->bytes -= skipped;
    guard->mask >>= skipped * 8;
  }
  if (guard) guard->mask &= maskTrailingOnes<std::uint64_t>(value->getType()->getIntegerBitWidth());
  return guard;
}

}  // namespace weft::compiler
