// A vector clock: for each thread or team of threads, up to when its accesses are known to be in the past.
#pragma once

#include <cstdint>
#include <memory>

namespace weft::runtime::check {

/// An immutable Patricia tree. Copies share their nodes, so a long chain of groups that each add to what the last
/// one knew costs a logarithm for each link.
class Knowledge {
 public:
  Knowledge() = default;
  /// Knows nothing if `time` is 0.
  Knowledge(std::uint64_t key, std::uint32_t time);

  bool empty() const { return root_ == nullptr; }
  /// 0 if nothing is known.
  std::uint32_t time_of(std::uint64_t key) const;
  /// Keeps the later time for each key.
  Knowledge& operator|=(const Knowledge& other);

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree merge(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace weft::runtime::check
