#include "compiler/convergence/linearisation.hpp"

#include "compiler/convergence/scope.hpp"
#include "compiler/convergence/uniformity.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"

namespace weft::compiler {
namespace {

using Kind = PathSegment::Kind;

Value& condition_of(const BasicBlock& block) { return *cast<BranchInst>(block.getTerminator())->getCondition(); }

}  // namespace

bool can_speculate(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return reads_constant_memory(*load) && isSafeToSpeculativelyExecute(load);
  return is_contained<unsigned>({Instruction::UDiv, Instruction::URem}, instruction.getOpcode()) ||
         (!instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction));
}

bool Linearisation::Threads::merge(const Threads& other) {
  const std::size_t before = waiting.size() + witnesses.size() + (owes_vote ? 1 : 0);
  waiting.insert(other.waiting.begin(), other.waiting.end());
  witnesses.insert(other.witnesses.begin(), other.witnesses.end());
  owes_vote |= other.owes_vote;
  return waiting.size() + witnesses.size() + (owes_vote ? 1 : 0) != before;
}

void Linearisation::Threads::move(unsigned from, ArrayRef<unsigned> to) {
  for (std::set<unsigned>* blocks : {&waiting, &witnesses})
    if (blocks->erase(from) != 0) blocks->insert(to.begin(), to.end());
}

Linearisation::Linearisation(const BlockOrder& order)
    : order_(order), divergent_(find_divergent_values(order.function(), order.scope())) {
  // The first walk assumes that every value is available, and each later walk refines that.
  while (std::exchange(changed_, false)) {
    walk();
    find_available_values();
  }
}

const PathSegment* Linearisation::first_divergent_segment() const {
  const auto found = find_if(segments_, [&](const PathSegment& segment) {
    const CallInst* const collective = order_.collective_at(segment.first);
    // Failing lanes may diverge from their subgroup before a barrier, which the group's linearisation deals with.
    if (collective != nullptr && !belongs_to(*collective, order_.scope())) return false;
    return (segment.kind != Kind::code && !segment.failing.empty()) || (collective != nullptr && !segment.all_active);
  });
  return found == segments_.end() ? nullptr : &*found;
}

bool Linearisation::is_available(const Value& value) const { return !unavailable_.contains(&value); }

bool Linearisation::is_defined_for_all(const Value& value) const {
  const auto* const instruction = dyn_cast<Instruction>(&value);
  if (instruction == nullptr) return true;
  const std::optional<unsigned> position = order_.position_of(instruction->getParent());
  if (!position) return false;
  if (isa<PHINode>(value) && order_.is_loop_header(*position) && is_available(value)) return true;
  return !partial_.contains(*position) ||
         (synchronises(value, order_.scope()) && builtin_of(value) != Builtin::shuffle);
}

void Linearisation::find_available_values() {
  SmallVector<const Instruction*> lost;
  const auto can_follow_operands = [&](const Instruction& instruction) {
    if (!isa<PHINode>(instruction)) return can_speculate(instruction);
    // All threads can keep a loop's counters. Other values would be computed twice for nothing.
    const std::optional<unsigned> position = order_.position_of(instruction.getParent());
    return position && order_.is_loop_header(*position) && instruction.getType()->isIntOrPtrTy();
  };
  const auto is_executed_by_all = [&](const Instruction& instruction) {
    const std::optional<unsigned> position = order_.position_of(instruction.getParent());
    return (position && !partial_.contains(*position)) ||
           (!isa<PHINode>(instruction) && is_defined_for_all(instruction));
  };
  unavailable_.clear();
  const auto lose = [&](const Instruction& instruction) {
    if (!is_executed_by_all(instruction) && unavailable_.insert(&instruction).second) lost.push_back(&instruction);
  };
  for (const Instruction& instruction : instructions(order_.function()))
    if (!can_follow_operands(instruction)) lose(instruction);
  while (!lost.empty())
    for (const User* user : lost.pop_back_val()->users()) lose(*cast<Instruction>(user));
}

void Linearisation::walk() {
  segments_.clear();
  arrivals_ = back_edges_;
  arrivals_[0] = {{0}, {0}};
  // Building a segment adds arrivals at later positions, which this loop then visits.
  for (const auto& [position, threads] : arrivals_) {
    const Kind kind = kind_at(position, threads);
    segments_.push_back(kind == Kind::code ? code_segment(position, threads) : common_segment(kind, position, threads));
  }
}

unsigned Linearisation::jump(const Threads& threads) {
  const unsigned position = *threads.waiting.begin();
  arrivals_[position].merge(threads);
  return position;
}

void Linearisation::note_activity(unsigned position, const Threads& threads) {
  if (threads.waiting.size() > 1) changed_ |= partial_.insert(position).second;
}

Kind Linearisation::kind_at(unsigned position, const Threads& threads) const {
  if (order_.collective_at(position) != nullptr) return Kind::collective;
  if (order_.jumps_to_loop_header(position)) return Kind::loop_edge;
  if (!order_.chooses_collective(position)) return Kind::code;
  const Value& condition = condition_of(order_[position]);
  const auto only_fails = [&](unsigned block) { return order_.only_fails(block); };
  // Failures are handled last, when every other choice between collectives has been made uniform.
  if (order_.failures() == Failures::handled && none_of(order_.successors_of(position), only_fails) &&
      all_of(drop_begin(threads.waiting), only_fails))
    return Kind::branch;
  return !divergent_.contains(&condition) && (threads.waiting.size() == 1 || is_available(condition)) ? Kind::branch
                                                                                                      : Kind::code;
}

std::set<unsigned> Linearisation::take_failing(PathSegment& segment, Threads& threads) const {
  copy_if(threads.waiting, std::back_inserter(segment.failing),
          [&](unsigned block) { return order_.only_fails(block); });
  for (const unsigned block : segment.failing) threads.move(block, {});
  return {segment.failing.begin(), segment.failing.end()};
}

PathSegment Linearisation::code_segment(unsigned first, Threads threads) {
  PathSegment segment{.first = first};
  const std::set<unsigned> arriving = threads.waiting;
  unsigned position = first;
  do {
    if (arriving.contains(position)) segment.entries.push_back(position);
    note_activity(position, threads);
    SmallVector<unsigned, 2> next = order_.successors_of(position);
    erase_if(next, [&](unsigned block) { return block <= position; });
    threads.move(position, next);
    segment.last = position++;
  } while (threads.waiting.contains(position) && !arrivals_.contains(position) &&
           kind_at(position, threads) == Kind::code);
  segment.all_active = segment.entries.size() == arriving.size();
  // Past the last collective, failed threads go their own way. On a path shared with those that return, a later pass
  // could not tell that they have failed.
  if (none_of(threads.waiting, [&](unsigned block) { return order_.reaches_collective(block); }) &&
      !all_of(threads.waiting, [&](unsigned block) { return order_.only_fails(block); }))
    if (const std::set<unsigned> failing = take_failing(segment, threads); !failing.empty())
      segment.if_failed = jump({failing, {}});
  if (!threads.waiting.empty()) segment.next = {jump(threads)};
  return segment;
}

bool Linearisation::needs_vote(Kind kind, unsigned position, const Threads& threads) const {
  if (threads.waiting.size() == 1 || threads.witnesses == std::set{position} || kind == Kind::branch) return false;
  if (order_.scope() == Scope::subgroup) return true;
  // A group's vote costs a barrier, which is not worth paying just to skip a few others if all threads have returned.
  if (kind == Kind::collective)
    return threads.owes_vote ||
           any_of(drop_begin(threads.waiting), [&](unsigned block) { return order_.reaches_collective(block); });
  // A loop might never end without active threads. A loop that starts with a barrier votes at that barrier from its
  // second iteration on, which is enough unless a vote that finds no active thread jumps back here.
  const unsigned header = order_.successors_of(position).front();
  return header > position || threads.owes_vote || !order_.leads_straight_to_collective(header);
}

/// Whether the branch tests a `barrier_is_whole` or `subgroup_is_whole` that has just run, so that all threads are
/// active on its true edge.
bool Linearisation::proves_all_active(unsigned branch) const {
  const Value& condition = condition_of(order_[branch]);
  if (builtin_of(condition) !=
      (order_.scope() == Scope::group ? Builtin::barrier_is_whole : Builtin::subgroup_is_whole))
    return false;
  const BasicBlock* block = cast<Instruction>(condition).getParent();
  while (block != nullptr && block != &order_[branch]) block = block->getSingleSuccessor();
  return block != nullptr;
}

PathSegment Linearisation::common_segment(Kind kind, unsigned position, Threads threads) {
  PathSegment segment{.kind = kind, .first = position, .last = position, .entries = {position}};
  // Failed threads may be carried through a branch whose condition they share, and past a barrier that only guards
  // later writes. A subgroup's vote costs so little that this would save nothing.
  const auto is_shared = [&](const Value& value) { return is_available(value) && !divergent_.contains(&value); };
  const bool may_pass = kind != Kind::collective || (builtin_of(*order_.collective_at(position)) == Builtin::barrier &&
                                                     order_.only_writes_after(position));
  const bool can_carry_failed = order_.scope() == Scope::group && may_pass && !needs_vote(kind, position, threads) &&
                                (kind != Kind::branch || is_shared(condition_of(order_[position])));
  if (std::set<unsigned> failing = can_carry_failed ? std::set<unsigned>() : take_failing(segment, threads);
      !failing.empty()) {
    failing.insert(order_.failure_exit());
    segment.if_failed = jump({failing, failing});
  }

  if (needs_vote(kind, position, threads)) {
    Threads others = threads;
    others.move(position, {});
    segment.if_none_active = jump(others);
    threads = {threads.waiting, {position}};
  }
  segment.all_active = threads.waiting.size() == 1;
  if (segment.all_active) threads = {{position}, {position}};
  note_activity(position, threads);
  segment.may_be_missed = kind == Kind::collective && any_of(drop_begin(threads.waiting), [&](unsigned block) {
                            return order_.reaches_collective(block);
                          });

  for (const unsigned successor : order_.successors_of(position)) {
    Threads after = threads;
    after.move(position, {successor});
    if (kind == Kind::branch && segment.next.empty() && proves_all_active(position)) after = {{successor}, {successor}};
    if (successor > position) {
      segment.next.push_back(jump(after));
    } else {
      after.owes_vote = after.witnesses != std::set{successor};
      changed_ |= back_edges_[successor].merge(after);
      segment.next.push_back(successor);
    }
  }
  return segment;
}

}  // namespace weft::compiler
