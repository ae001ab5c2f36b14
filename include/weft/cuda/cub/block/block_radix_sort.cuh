// Stable sorts within a block. Items stay in their threads while merges of ever longer runs find their places.
#pragma once
#pragma GCC system_header

#include "block_load.cuh"
#include "block_scan.cuh"

namespace weft::detail::cuda {

template <class Key, class Value, int Threads, int Items> class block_sorter {
 public:
  union TempStorage {
    cub::Uninitialized<Key[Threads * Items]> keys;
    cub::Uninitialized<Value[Threads * Items]> values;
  };
  block_sorter() : storage_(own_storage<TempStorage>()) {}
  explicit block_sorter(TempStorage& storage) : storage_(storage) {}

 protected:
  /// Sorts the block's first `count` items. `values` may be null.
  template <bool ToStriped, class Less> void sort(Key* keys, Value* values, Less less, int count = Threads * Items) {
    if (count > Threads * Items) count = Threads * Items;
    Key* const runs = storage_.keys.Alias();
    int places[Items];
    for (int i = 0; i < Items; ++i) places[i] = thread_rank() * Items + i;
    for (int length = 1; length < count; length *= 2) {
      for (int i = 0; i < Items; ++i) runs[places[i]] = keys[i];
      __syncthreads();
      for (int i = 0; i < Items; ++i) {
        const bool is_second = (places[i] & length) != 0;
        const int other = (places[i] & -length) ^ length;
        if (places[i] >= count || other >= count) continue;
        int low = other;
        for (int high = other + length < count ? other + length : count; low != high;) {
          const int middle = (low + high) / 2;
          (is_second ? !less(keys[i], runs[middle]) : less(runs[middle], keys[i])) ? low = middle + 1 : high = middle;
        }
        places[i] += low - other - (is_second ? length : 0);
      }
      __syncthreads();
    }
    move<ToStriped>(keys, places, runs);
    if (values == nullptr) return;
    __syncthreads();
    move<ToStriped>(values, places, storage_.values.Alias());
  }

 private:
  template <bool ToStriped, class T> static void move(T* items, const int* places, T* slots) {
    for (int i = 0; i < Items; ++i) slots[places[i]] = items[i];
    __syncthreads();
    for (int i = 0; i < Items; ++i)
      items[i] = slots[ToStriped ? i * Threads + thread_rank() : thread_rank() * Items + i];
  }

  TempStorage& storage_;
};

}  // namespace weft::detail::cuda

namespace cub {

template <class Key, int X, int Items, class Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, auto = 0, int Y = 1, int Z = 1, int = 0>
struct BlockRadixSort : weft::detail::cuda::block_sorter<Key, Value, X * Y * Z, Items> {
  using weft::detail::cuda::block_sorter<Key, Value, X * Y * Z, Items>::block_sorter;

#define WEFT_CUB_SORT(name, to_striped, sign)                                                     \
  void name(Key(&keys)[Items], Value* values, int first_bit = 0, int end_bit = 8 * sizeof(Key)) { \
    using weft::detail::cuda::sort_digits;                                                        \
    this->template sort<to_striped>(keys, values, [=](Key x, Key y) {                             \
      return sort_digits(x, first_bit, end_bit) sign sort_digits(y, first_bit, end_bit);          \
    });                                                                                           \
  }                                                                                               \
  void name(Key(&keys)[Items], int first_bit = 0, int end_bit = 8 * sizeof(Key)) {                \
    name(keys, nullptr, first_bit, end_bit);                                                      \
  }
  WEFT_CUB_SORT(Sort, false, <)
  WEFT_CUB_SORT(SortDescending, false, >)
  WEFT_CUB_SORT(SortBlockedToStriped, true, <)
  WEFT_CUB_SORT(SortDescendingBlockedToStriped, true, >)
#undef WEFT_CUB_SORT
};

template <class Key, int X, int Items, class Value = NullType, int Y = 1, int Z = 1>
struct BlockMergeSort : weft::detail::cuda::block_sorter<Key, Value, X * Y * Z, Items> {
  using weft::detail::cuda::block_sorter<Key, Value, X * Y * Z, Items>::block_sorter;

  template <class Less>
  void Sort(Key (&keys)[Items], Less less, int valid = X * Y * Z * Items, Key /*beyond*/ = Key()) {
    this->template sort<false>(keys, nullptr, less, valid);
  }
  template <class Less>
  void Sort(Key (&keys)[Items], Value (&values)[Items], Less less, int valid = X * Y * Z * Items,
            Key /*beyond*/ = Key()) {
    this->template sort<false>(keys, values, less, valid);
  }
  template <class... Arguments> void StableSort(Arguments&&... all) { Sort(all...); }
};

}  // namespace cub
