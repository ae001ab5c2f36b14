// The recent accesses to one object, and whether a new one races with any.
#pragma once

#include "runtime/backends/check/vector_clock.hpp"

#include <weft/contract/operands.hpp>

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

namespace weft::runtime::check {

enum class AccessKind : std::uint8_t { read, write, atomic_read, atomic_write };

inline bool writes(AccessKind kind) { return kind == AccessKind::write || kind == AccessKind::atomic_write; }
inline bool is_atomic(AccessKind kind) { return kind >= AccessKind::atomic_read; }
/// Returns "a read", "an atomic write" and so on.
const char* describe_access(AccessKind kind);

/// Consecutive bytes of an object that are accessed in one way.
struct Interval {
  AccessKind kind;
  std::uint64_t begin, end;
};

/// The thread, source location and logical time of an access. A group's time advances whenever its threads synchronise.
struct Stamp {
  std::uint32_t group;  ///< numbered from 1 in starting order; 0 means no access
  std::uint32_t time;
  std::uint32_t site : 20, rank : 10, scope : 2;
};

/// Returns a thread's key in a `VectorClock`. Subgroups and groups have keys of their own.
constexpr std::uint64_t thread_key(std::uint32_t group, std::uint32_t rank) {
  return std::uint64_t{group} << 12 | rank;
}
constexpr std::uint64_t subgroup_key(std::uint32_t group, std::uint32_t id) { return thread_key(group, 1024 + id); }
constexpr std::uint64_t group_key(std::uint32_t group) { return thread_key(group, 2048); }

/// A new access, with the barriers and the vector clock that say which earlier accesses happen before it.
struct AccessContext {
  Stamp stamp;
  AccessKind kind;
  std::uint32_t subgroup_shift;
  std::uint32_t group_barrier, subgroup_barrier;  ///< the times of the latest barriers
  const VectorClock& known;
  bool sees_other_groups;  ///< false for shared memory, where other groups' accesses are stale

  /// Returns the narrowest scope that contains the threads of both accesses.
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

  /// Records an access, or returns the earlier access that it races with.
  std::optional<Conflict> add(const AccessContext& access, std::uint64_t offset, std::uint64_t bytes);

  /// Returns all accessed bytes, merged into maximal intervals.
  std::vector<Interval> intervals() const;
  /// Returns the stamp of an access to the byte at `offset`, which must lie in an interval of this kind.
  Stamp stamp_at(AccessKind kind, std::uint64_t offset) const;

 private:
  static constexpr std::uint64_t page_bytes = 512;

  /// The shadow state of `page_bytes` of the object. For each kind of access, a cell keeps two stamps: among the
  /// accesses that no later one is ordered after, the two whose threads are farthest apart. A thread that barriers
  /// order after these two is ordered after all the others too.
  struct Page {
    std::unique_ptr<Stamp[]> stamps[4][2];  ///< each array is allocated on first use
    unsigned cell_shift = 4;                ///< log2 of the cell size, which shrinks to fit the accesses

    void refine(unsigned shift);
    std::optional<Conflict> add(const AccessContext& access, std::size_t cell);
  };

  Page& page_at(std::uint64_t offset);

  std::unordered_map<std::uint64_t, Page> pages_;
  /// A direct-mapped cache of pages by number. Its size is prime, since rows are often a power of two apart.
  std::array<std::pair<std::uint64_t, Page*>, 61> recent_ = {};
};

}  // namespace weft::runtime::check
