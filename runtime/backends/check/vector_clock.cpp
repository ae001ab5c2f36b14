#include "runtime/backends/check/vector_clock.hpp"

#include <bit>

namespace weft::runtime::check {

struct VectorClock::Node {
  std::uint64_t prefix;  ///< a leaf's key, or the bits above `bit` that all keys below share
  std::uint64_t bit;     ///< the bit that selects a side; 0 in a leaf
  std::uint32_t time;
  Tree sides[2];

  const Tree& side_of(std::uint64_t key) const { return sides[(key & bit) != 0 ? 1 : 0]; }
  bool spans(const Node& other) const { return bit > other.bit && (other.prefix & (0 - 2 * bit)) == prefix; }
};

VectorClock::VectorClock(std::uint64_t key, std::uint32_t time)
    : root_(time == 0 ? nullptr : std::make_shared<Node>(Node{key, 0, time, {}})) {}

std::uint32_t VectorClock::time_of(std::uint64_t key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->side_of(key).get();
  return node != nullptr && node->prefix == key ? node->time : 0;
}

VectorClock& VectorClock::operator|=(const VectorClock& other) {
  if (!other.empty()) root_ = merge(root_, other.root_);
  return *this;
}

VectorClock::Tree VectorClock::merge(const Tree& a, const Tree& b) {
  if (a == nullptr || a == b) return b;
  if (b->spans(*a)) return merge(b, a);
  Node merged = *a;
  if (a->spans(*b)) {
    merged.sides[(b->prefix & a->bit) != 0 ? 1 : 0] = merge(a->side_of(b->prefix), b);
  } else if (a->prefix != b->prefix || a->bit != b->bit) {
    const std::uint64_t bit = std::bit_floor(a->prefix ^ b->prefix);
    merged = {a->prefix & (0 - 2 * bit), bit, 0, {a->prefix < b->prefix ? a : b, a->prefix < b->prefix ? b : a}};
  } else if (a->bit == 0) {
    return a->time > b->time ? a : b;
  } else {
    for (const int side : {0, 1}) merged.sides[side] = merge(a->sides[side], b->sides[side]);
  }
  // Reusing a node is what lets later merges stop early.
  for (const Tree* old : {&b, &a})
    if ((*old)->sides[0] == merged.sides[0] && (*old)->sides[1] == merged.sides[1]) return *old;
  return std::make_shared<Node>(std::move(merged));
}

}  // namespace weft::runtime::check
