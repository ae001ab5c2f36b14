// A vector clock: for each thread, subgroup, group or queue, the time up to which its accesses happen before now.
#pragma once

#include <cstdint>
#include <memory>

namespace weft::runtime::check {

/// A sparse vector clock, stored as an immutable Patricia tree. Copies share nodes, so in a long chain of groups that
/// each extend the previous group's clock, each link costs logarithmic time.
class VectorClock {
 public:
  VectorClock() = default;
  /// A clock with one entry, or an empty clock if `time` is 0.
  VectorClock(std::uint64_t key, std::uint32_t time);

  bool empty() const { return root_ == nullptr; }
  /// Returns a key's time, or 0 if the clock has no such entry.
  std::uint32_t time_of(std::uint64_t key) const;
  /// Joins two clocks, keeping the later time for each key.
  VectorClock& operator|=(const VectorClock& other);

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree merge(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace weft::runtime::check
