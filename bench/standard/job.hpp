// What bench_standard asks of Weft and of each peer. No standard-library type crosses, as the compilers differ.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

enum class Task : std::uint8_t {
  reduce,      ///< the sum, to `result`
  scan,        ///< exclusive sums, to `out`
  select,      ///< the odd items to `out`, and their number to `result`
  histogram,   ///< 32-bit counts of `bins` even bins over all values, to `result`
  sort_keys,   ///< in place
  sort_pairs,  ///< the same, with `values`
  // Those below are on 32-bit items.
  squares,      ///< the sum of the items' squares, to `result`
  dot,          ///< the sum of the products of the items and `out`, to `result`
  count,        ///< the number of odd items, to `result`
  find,         ///< the index of the first even item, which is in the middle, to `result`
  all_of,       ///< whether all items are odd, which they are, to `result`
  mismatch,     ///< the first index where the items and `out` differ, which is in the middle, to `result`
  equal,        ///< whether the items equal `out`, which they do, to `result`
  iota,         ///< each index, to `out`
  differences,  ///< the difference of each item from the one before, to `out`
};

inline constexpr std::uint32_t bins = 256;

struct IsOdd {
  template <class T> constexpr bool operator()(T item) const { return item % 2 != 0; }
};

struct IsEven {
  template <class T> constexpr bool operator()(T item) const { return item % 2 == 0; }
};

struct Square {
  constexpr std::uint32_t operator()(std::uint32_t item) const { return item * item; }
};

struct Job {
  Task task;
  std::size_t item_bytes;  ///< of unsigned integers: 4 or 8, and for a histogram 1 or 4
  std::size_t count;
  void* items;
  std::uint32_t* values;
  void* out;
  void* result;
  int device;       ///< the ordinal among the devices of its target
  bool is_warm_up;  ///< lets a peer allocate what the same job will need when it is timed
  int way;
};

/// The name of the job's way, of which each task has its own, numbered from 0. Null past the last.
extern "C" [[gnu::visibility("default")]] const char* bench_peer_way(const Job* job);

/// Each returns null, or why it failed.
extern "C" [[gnu::visibility("default")]] const char* bench_peer_submit(const Job* job);
extern "C" [[gnu::visibility("default")]] const char* bench_peer_wait();

}  // namespace bench
