// The recent accesses to one object, and whether a new one races with any.
#pragma once

#include "runtime/backends/check/knowledge.hpp"

#include <weft/contract/operands.hpp>

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

namespace weft::runtime::check {

enum class AccessKind : std::uint8_t { read, write, atomic_read, atomic_write };

inline bool writes(AccessKind kind) { return kind == AccessKind::write || kind == AccessKind::atomic_write; }
inline bool is_atomic(AccessKind kind) { return kind >= AccessKind::atomic_read; }
/// "a read", "an atomic write" and so on.
const char* words_for(AccessKind kind);

/// Consecutive bytes of an object that are accessed in one way.
struct Interval {
  AccessKind kind;
  std::uint64_t begin, end;
};

/// Who made an access, where and when. A group's time advances whenever some of its threads synchronise.
struct Stamp {
  std::uint32_t group;  ///< counts from 1, in the order of starting; 0 for no access
  std::uint32_t time;
  std::uint32_t site : 20, rank : 10, scope : 2;
};

/// The keys of `Knowledge`.
constexpr std::uint64_t thread_key(std::uint32_t group, std::uint32_t rank) {
  return std::uint64_t{group} << 12 | rank;
}
constexpr std::uint64_t subgroup_key(std::uint32_t group, std::uint32_t id) { return thread_key(group, 1024 + id); }
constexpr std::uint64_t group_key(std::uint32_t group) { return thread_key(group, 2048); }

/// A new access, and what is ordered before it.
struct Viewpoint {
  Stamp stamp;
  AccessKind kind;
  std::uint32_t subgroup_shift;
  std::uint32_t group_barrier, subgroup_barrier;  ///< the times of the latest
  const Knowledge& known;
  bool sees_other_groups;  ///< or else the memory is shared, and what they left there is stale

  /// The narrowest scope that holds both threads.
  scope distance(const Stamp& a, const Stamp& b) const {
    if (a.group != b.group) return scope::device;
    return a.rank >> subgroup_shift != b.rank >> subgroup_shift ? scope::group : scope::subgroup;
  }
  bool follows(const Stamp& earlier) const;
};

class History {
 public:
  struct Conflict {
    Stamp stamp;
    AccessKind kind;
  };

  /// Remembers an access, unless it races with an earlier one.
  std::optional<Conflict> add(const Viewpoint& access, std::uint64_t offset, std::uint64_t bytes);

  /// All that has been accessed, in the longest intervals possible.
  std::vector<Interval> intervals() const;
  /// An access to a byte that lies in an interval of that kind.
  Stamp stamp_at(AccessKind kind, std::uint64_t offset) const;

 private:
  static constexpr std::uint64_t page_bytes = 512;

  /// Each cell keeps two stamps of each kind of access: the two farthest apart of those that no later one follows.
  /// A third thread that barriers do not order after all such accesses is not after both of these.
  struct Page {
    std::unique_ptr<Stamp[]> stamps[4][2];  ///< each made on first use
    unsigned cell_shift = 4;                ///< cells get as small as the accesses need

    void refine(unsigned shift);
    std::optional<Conflict> add(const Viewpoint& access, std::size_t cell);
  };

  Page& page_at(std::uint64_t offset);

  std::unordered_map<std::uint64_t, Page> pages_;
  std::array<std::pair<std::uint64_t, Page*>, 61> recent_ =
      {};  ///< by number; a prime, since rows are often a power of two apart
};

}  // namespace weft::runtime::check
