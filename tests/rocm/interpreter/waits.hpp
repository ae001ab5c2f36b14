// The hardware does not wait for a load by itself: code must count what is in flight. Here every access happens at
// once, and this keeps the count, to catch code that would not have waited.
#pragma once

#include "tests/rocm/interpreter/assembly.hpp"

#include <algorithm>
#include <array>

namespace weft_test::amd {

/// Each finishes its accesses in order, except that of scalar loads.
enum Counter : u8 { vector_loads, vector_stores, shared_accesses, scalar_loads, counter_count };

class Waits {
 public:
  void reset(u32 vector_count) {
    issued_ = finished_ = last_shared_write_ = {};
    awaited_.assign(scalar_count + vector_count, {});
  }

  /// `result` may be none.
  void issue(Counter counter, const Operand& result) {
    ++issued_[counter];
    for (Tickets& each : registers_of(result)) each[counter] = issued_[counter];
  }

  /// Marks the latest access as one that the group's other waves must see after a barrier.
  void note_write_for_group(Counter counter) { last_shared_write_[counter] = issued_[counter]; }

  void wait(Counter counter, u32 left) {
    if (counter != scalar_loads || left == 0)
      finished_[counter] = std::max(finished_[counter], issued_[counter] - std::min<u64>(left, issued_[counter]));
  }

  bool is_idle() const { return issued_ == finished_; }
  bool has_writes_in_flight() const { return is_unfinished(last_shared_write_, counter_count); }

  /// Whether an access of any counter but `ignored` has yet to write the operand.
  bool is_awaited(const Operand& operand, Counter ignored) {
    return std::ranges::any_of(registers_of(operand),
                               [&](const Tickets& each) { return is_unfinished(each, ignored); });
  }

 private:
  using Tickets = std::array<u64, counter_count>;

  std::span<Tickets> registers_of(const Operand& operand) {
    return std::span(awaited_).subspan((operand.kind == Operand::vector ? scalar_count : 0) + operand.first,
                                       operand.count);
  }

  bool is_unfinished(const Tickets& tickets, Counter ignored) const {
    bool unfinished = false;
    for (u8 counter = 0; counter < counter_count; ++counter)
      unfinished |= counter != ignored && tickets[counter] > finished_[counter];
    return unfinished;
  }

  Tickets issued_ = {}, finished_ = {}, last_shared_write_ = {};
  std::vector<Tickets> awaited_;
};

}  // namespace weft_test::amd
