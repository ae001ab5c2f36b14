#include "compiler/targets/cpu/divergence.hpp"

namespace weft::compiler {

using Kind = Statement::Kind;

Divergence::Divergence(Function& function, const Sequence& form, unsigned width, bool parameters_vary) : width_(width) {
  if (parameters_vary)
    for (const Argument& parameter : function.args()) patterns_[&parameter] = {.varying = true};
  while (std::exchange(changed_, false)) {
    departures_.clear();
    visit(form, nullptr);
  }
}

const LanePattern& Divergence::pattern_of(const Value* value) const {
  static const LanePattern uniform;
  const auto found = patterns_.find(value);
  return found != patterns_.end() ? found->second : uniform;
}

void Divergence::lower(const Value& value, const LanePattern& pattern) {
  const auto [entry, is_new] = patterns_.try_emplace(&value, pattern);
  LanePattern met = entry->second.meet(pattern);
  changed_ |= is_new || met != entry->second;
  entry->second = std::move(met);
}

void Divergence::arrive(const BasicBlock& block, Context context) {
  if (any_of(departures_[&block], [&](Context from) { return from != context; }))
    changed_ |= mixed_.insert(&block).second;
  departures_.erase(&block);
}

void Divergence::visit(const Sequence& sequence, Context context) {
  for (const Statement& statement : sequence) visit(statement, context);
}

/// Updates the patterns of a statement's values. A block that lanes reach from different divergent arms is marked as
/// mixed, which makes its phis varying.
void Divergence::visit(const Statement& statement, Context context) {
  const auto visit_arms = [&](bool diverges) {
    if (diverges) changed_ |= divergent_.insert(&statement).second;
    for (const Sequence* arm : {&statement.body, &statement.otherwise}) visit(*arm, diverges ? arm : context);
  };
  switch (statement.kind) {
    case Kind::code:
      arrive(*statement.block, context);
      for (Instruction& instruction : *statement.block) {
        if (isa<PHINode>(instruction)) {
          lower(instruction, is_mixed(*statement.block) ? LanePattern{.varying = true} : pattern_of(&instruction));
        } else if (!instruction.getType()->isVoidTy()) {
          lower(instruction, pattern_of_result(instruction, width_, [&](const Value* value) -> const LanePattern& {
                  return pattern_of(value);
                }));
        }
      }
      return;
    case Kind::assign_phis:
      for (const PHINode& merge : statement.block->phis())
        if (const Value* value = merge.getIncomingValueForBlock(statement.from); !isa<UndefValue>(value))
          lower(merge, pattern_of(value));
      [[fallthrough]];
    case Kind::set_flag: departures_[statement.block].insert(context); return;
    case Kind::if_flag: arrive(*statement.block, context); return visit_arms(is_mixed(*statement.block));
    case Kind::if_condition: return visit_arms(!pattern_of(statement.value).is_uniform());
    case Kind::loop: {
      const auto outer = std::exchange(loop_, {&statement, context});
      visit(statement.body, context);
      loop_ = outer;
      return;
    }
    case Kind::break_loop:
      if (context != loop_.second) changed_ |= divergent_.insert(loop_.first).second;
      return;
    case Kind::clear_flag:
    case Kind::return_value: return;
  }
}

}  // namespace weft::compiler
