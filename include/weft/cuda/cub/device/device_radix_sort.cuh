// Stable sorts of numbers, in a whole range or in each of its segments.
#pragma once
#pragma GCC system_header

#include "../../detail/cub_device.hpp"

namespace weft::detail::cuda {

/// The default for the first bit. A call that names no bits then compiles only the kernels for whole keys.
struct whole_key {
  operator int() const { return 0; }
};

template <class Key, class Value> struct sort_job {
  static constexpr bool has_values = !std::is_same_v<Value, cub::NullType>;

  template <class First> void sort(const queue& q, std::size_t count, First first_bit, int end_bit, auto order) const {
    if constexpr (!std::is_same_v<First, whole_key>) {
      if (first_bit != 0 || end_bit != 8 * sizeof(Key)) {
        buffer<std::size_t> places(q, count);
        q.for_each(count, [to = places.data()](std::size_t i) { to[i] = i; });
        return move(q, places, ranking(q, places, first_bit, end_bit, order));
      }
    }
    if (in != out) q.copy(std::span(in, count), std::span(out, count));
    if constexpr (has_values) {
      if (values_in != values_out) q.copy(std::span(values_in, count), std::span(values_out, count));
      weft::sort_by_key(q, std::span(out, count), std::span(values_out, count), order);
    } else {
      weft::sort(q, std::span(out, count), order);
    }
  }

  /// Sorts all items by their keys, and then by their segments.
  template <class Begins>
  void sort(const queue& q, const segments<Begins>& all, int first_bit, int end_bit, auto order) const {
    buffer<std::size_t> places(q, all.items), owners(q, all.items), sorted_owners(q, all.items);
    all.for_each(q, [at = places.data(), of = owners.data()](std::size_t i, std::size_t segment, std::size_t index) {
      at[i] = index, of[i] = segment;
    });
    buffer<std::size_t> ranked = ranking(q, places, first_bit, end_bit, order);
    q.for_each(all.items, [to = sorted_owners.data(), of = owners.data(), from = ranked.data()](std::size_t i) {
      to[i] = of[from[i]];
    });
    weft::sort_by_key(q, sorted_owners, ranked);
    move(q, places, ranked);
  }

  /// Returns the indices of `places`, in the order of the keys there.
  buffer<std::size_t> ranking(const queue& q, const buffer<std::size_t>& places, int first_bit, int end_bit,
                              auto order) const {
    buffer<decltype(sort_digits(*in, 0, 0))> digits(q, places.size());
    buffer<std::size_t> ranked(q, places.size());
    q.for_each(places.size(), [=, in = in, at = places.data(), to = digits.data(), own = ranked.data()](std::size_t i) {
      to[i] = sort_digits(in[at[i]], first_bit, end_bit), own[i] = i;
    });
    weft::sort_by_key(q, digits, ranked, order);
    return ranked;
  }

  void move(const queue& q, const buffer<std::size_t>& places, const buffer<std::size_t>& ranked) const {
    const auto move_array = [&, at = places.data(), rank = ranked.data()]<class T>(const T* from, T* to) {
      buffer<T> moved(q, places.size());  // The two arrays may be one.
      q.for_each(moved.size(), [=, held = moved.data()](std::size_t i) { held[i] = from[at[rank[i]]]; });
      q.for_each(moved.size(), [=, held = moved.data()](std::size_t i) { to[at[i]] = held[i]; });
    };
    move_array(in, out);
    if constexpr (has_values) move_array(values_in, values_out);
  }

  const Key* in;
  Key* out;
  const Value* values_in = nullptr;
  Value* values_out = nullptr;
};

}  // namespace weft::detail::cuda

#define WEFT_CUB_LIST(...) __VA_ARGS__
// Each sort takes separate inputs and outputs, or double buffers, of which it sorts the current ones in place.
#define WEFT_CUB_SORTS(DEFINE, keys_name, pairs_name, order)                                                          \
  DEFINE(keys_name, order, (const Key* in, Key* out), in, out)                                                        \
  DEFINE(keys_name, order, (DoubleBuffer<Key> & keys), keys.Current(), keys.Current())                                \
  DEFINE(pairs_name, order, (const Key* in, Key* out, const Value* values_in, Value* values_out), in, out, values_in, \
         values_out)                                                                                                  \
  DEFINE(pairs_name, order, (DoubleBuffer<Key> & keys, DoubleBuffer<Value> & values), keys.Current(), keys.Current(), \
         values.Current(), values.Current())
#define WEFT_CUB_BOTH_ORDERS(DEFINE, prefix)                       \
  WEFT_CUB_SORTS(DEFINE, prefix##Keys, prefix##Pairs, std::less()) \
  WEFT_CUB_SORTS(DEFINE, prefix##KeysDescending, prefix##PairsDescending, std::greater())
#define WEFT_CUB_RUN(arrays, ...)              \
  using namespace weft::detail::cuda;          \
  return run_primitive(storage, bytes, stream, \
                       [&](const weft::queue& q) { sort_job<Key, Value>{WEFT_CUB_LIST arrays}.sort(q, __VA_ARGS__); })

#define WEFT_CUB_WHOLE(name, order, parameters, ...)                                                                  \
  template <class Key, class Value = NullType, class First = weft::detail::cuda::whole_key>                           \
  static cudaError_t name(void* storage, size_t& bytes, WEFT_CUB_LIST parameters, size_t count, First first_bit = {}, \
                          int end_bit = 8 * sizeof(Key), cudaStream_t stream = 0) {                                   \
    WEFT_CUB_RUN((__VA_ARGS__), count, first_bit, end_bit, order);                                                    \
  }
#define WEFT_CUB_SEGMENTS_BY_BITS(name, order, parameters, ...)                                                   \
  template <class Key, class Value = NullType, class Begins, class Ends>                                          \
  static cudaError_t name(void* storage, size_t& bytes, WEFT_CUB_LIST parameters, size_t /*items*/, size_t count, \
                          Begins begins, Ends ends, int first_bit = 0, int end_bit = 8 * sizeof(Key),             \
                          cudaStream_t stream = 0) {                                                              \
    WEFT_CUB_RUN((__VA_ARGS__), segments(q, count, begins, ends), first_bit, end_bit, order);                     \
  }
#define WEFT_CUB_SEGMENTS(name, order, parameters, ...)                                                           \
  template <class Key, class Value = NullType, class Begins, class Ends>                                          \
  static cudaError_t name(void* storage, size_t& bytes, WEFT_CUB_LIST parameters, size_t /*items*/, size_t count, \
                          Begins begins, Ends ends, cudaStream_t stream = 0) {                                    \
    WEFT_CUB_RUN((__VA_ARGS__), segments(q, count, begins, ends), 0, 8 * sizeof(Key), order);                     \
  }

namespace cub {

struct DeviceRadixSort {
  WEFT_CUB_BOTH_ORDERS(WEFT_CUB_WHOLE, Sort)
};
struct DeviceSegmentedRadixSort {
  WEFT_CUB_BOTH_ORDERS(WEFT_CUB_SEGMENTS_BY_BITS, Sort)
};
struct DeviceSegmentedSort {
  WEFT_CUB_BOTH_ORDERS(WEFT_CUB_SEGMENTS, Sort)
  WEFT_CUB_BOTH_ORDERS(WEFT_CUB_SEGMENTS, StableSort)
};

}  // namespace cub

#undef WEFT_CUB_SEGMENTS
#undef WEFT_CUB_SEGMENTS_BY_BITS
#undef WEFT_CUB_WHOLE
#undef WEFT_CUB_RUN
#undef WEFT_CUB_BOTH_ORDERS
#undef WEFT_CUB_SORTS
#undef WEFT_CUB_LIST
