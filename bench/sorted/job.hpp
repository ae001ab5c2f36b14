// What bench_sorted asks of Weft and of each peer. No standard-library type crosses, as the compilers differ.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench::sorted {

enum class Task : std::uint8_t {
  lower_bound,  ///< of each key among `bounds`
  merge,        ///< this and the set operations take the two halves of the keys
  merge_by_key,
  set_union,
  set_intersection,
  set_difference,
  set_symmetric_difference,
  inclusive_scan_by_key,
  exclusive_scan_by_key,
  segmented_sort,  ///< in place, with `bounds` as the offsets
  segmented_sort_by_key,
  argsort,
  top_k,  ///< of keys that are floats, with their indices
};

struct Job {
  Task task;
  std::size_t count;
  std::uint32_t *keys, *values;
  const std::uint32_t *bounds, *host_bounds;
  std::size_t bound_count, k;
  std::uint32_t *out, *out_values;
  std::size_t* kept;  ///< on the host: the size of a set operation's result
  int device;         ///< the ordinal among the devices of its target
  bool is_warm_up;    ///< lets a peer allocate what it needs, and asks it to leave a sort's result in place
  int way;
};

/// The name of the job's way, of which each task has its own, numbered from 0. Null past the last.
extern "C" [[gnu::visibility("default")]] const char* bench_peer_way(const Job* job);

/// Each returns null, or why it failed.
extern "C" [[gnu::visibility("default")]] const char* bench_peer_submit(const Job* job);
extern "C" [[gnu::visibility("default")]] const char* bench_peer_wait();

}  // namespace bench::sorted
