// Holds, loads and stores items of any type that a buffer can hold, which need not be assignable or have a default.
#pragma once

#include <weft/algorithms/operators.hpp>

#include <cstring>
#include <span>

namespace weft::detail::algorithms {

template <class T, size_t N, size_t Alignment = alignof(T)> struct slots {
  T* data() { return reinterpret_cast<T*>(bytes); }
  const T& operator[](size_t i) const { return reinterpret_cast<const T*>(bytes)[i]; }
  void set(size_t i, const T& value) { overwrite(data()[i], value); }

  alignas(Alignment) std::byte bytes[sizeof(T) * N];
};

/// A run of items, aligned so that one access moves it.
template <class T, size_t N> using bundle = slots<T, N, vec_alignment<T>(N)>;

/// Operators have no identity, so a total of no items is empty.
template <class T> class maybe {
 public:
  maybe() = default;
  maybe(const T& value) : is_full_(1) { storage_.set(0, value); }

  explicit operator bool() const { return is_full_ != 0; }
  T operator*() const { return storage_[0]; }

  template <class Op> T then(const T& later, const Op& op) const {
    if (is_full_ == 0) return later;
    return op(storage_[0], later);
  }
  template <class Op> maybe then(maybe later, const Op& op) const {
    if (!later) return *this;
    return then(*later, op);
  }

 private:
  slots<T, 1> storage_ = {};
  uint32_t is_full_ = 0;
};

/// The first index at which a run is aligned, or `Run` if there is none. Only the host knows a buffer's address.
template <uint32_t Run, class T> uint32_t skew_of(const T* data) {
  uint32_t skew = 0;
  while (skew < Run && (reinterpret_cast<std::uintptr_t>(data) + skew * sizeof(T)) % alignof(bundle<T, Run>) != 0)
    ++skew;
  return skew;
}

/// Narrow items move as words, since not every driver would join their accesses.
template <class T, uint32_t Run>
using transfer_unit = std::conditional_t<(sizeof(T) < 4 && sizeof(T) * Run % 4 == 0),
                                         vec<uint32_t, (sizeof(T) * Run + 3) / 4>, bundle<T, Run>>;

template <uint32_t Run, class T> bundle<T, Run> load_run(const T* from) {
  const transfer_unit<T, Run> unit = *reinterpret_cast<const transfer_unit<T, Run>*>(from);
  bundle<T, Run> run;
  std::memcpy(&run, &unit, sizeof run);
  return run;
}

template <uint32_t Run, class T> void store_run(T* to, const bundle<T, Run>& run) {
  transfer_unit<T, Run> unit;
  std::memcpy(&unit, &run, sizeof run);
  *reinterpret_cast<transfer_unit<T, Run>*>(to) = unit;
}

/// Of `count` items, the one at `offset`; past them, the last.
template <class T> T load_clamped(const T* items, uint32_t offset, uint32_t count) {
  return items[least_of(offset, count - 1)];
}

/// An array whose values are `map(item, index)`.
template <class T, class Map> struct source {
  using item = T;
  using value = std::invoke_result_t<Map, const T&, size_t>;

  template <uint32_t Run> source for_runs() const { return {data, size, map, skew_of<Run>(data)}; }
  value operator[](size_t index) const { return map(data[index], index); }

  const T* data;
  size_t size;
  Map map;
  uint32_t skew = 0;
};

template <class T, class Map> source<T, Map> mapped(std::span<const T> items, const Map& map) {
  return {items.data(), items.size(), map};
}

template <class To, class T> auto converted(std::span<const T> items) { return mapped(items, convert_to<To>{}); }

/// A sink that stores each result at its index.
template <class T> struct array_sink {
  template <uint32_t Run> array_sink for_runs() const { return {data, skew_of<Run>(data) == 0}; }

  template <uint32_t Run, class Value> void store(const slots<Value, Run>& values, size_t first, size_t size) const {
    bundle<T, Run> run;
#pragma unroll
    for (uint32_t i = 0; i < Run; ++i) run.set(i, static_cast<T>(values[i]));
    if (Run > 1 && is_aligned && first + Run <= size) return store_run<Run>(data + first, run);
#pragma unroll
    for (uint32_t i = 0; i < Run; ++i)
      if (first + i < size) overwrite(data[first + i], run[i]);
  }

  T* data;
  bool is_aligned = false;
};

}  // namespace weft::detail::algorithms
