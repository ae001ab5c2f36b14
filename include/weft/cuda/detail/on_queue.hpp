// What the libraries that run Weft's standard kernels on a stream share.
#pragma once
#pragma GCC system_header

#include <weft/algorithms.hpp>
#include <weft/cuda_streams.hpp>

#include <cstdio>
#include <iterator>

namespace weft::detail::cuda {

/// Runs `work(queue)` in a stream's order. If that throws, it prints why and returns the kind of error.
template <class Work> std::optional<errc> try_on_stream(cudaStream_t stream, const Work& work) try {
  work(queue_of(stream));
  return {};
} catch (const error& problem) {
  std::fprintf(stderr, "weft: %s\n", problem.what());
  return problem.code();
}

template <class Iterator> using value_of = std::remove_cv_t<typename std::iterator_traits<Iterator>::value_type>;

/// A range of any iterator as the span that a standard kernel takes. Only a pointer to `T` needs no copy.
template <class T, class Iterator> class staged {
  static constexpr bool is_in_place = std::is_same_v<Iterator, T*> || std::is_same_v<Iterator, const T*>;

 public:
  staged(const queue& q, Iterator first, std::size_t count)
      : q_(q), first_(first), copy_(is_in_place ? buffer<T>() : buffer<T>(q, count)), count_(count) {}

  std::span<T> span() {
    if constexpr (is_in_place) return {const_cast<T*>(first_), count_};
    return copy_.span();
  }
  std::span<T> load() {
    if constexpr (!is_in_place)
      q_.for_each(count_, [from = first_, to = copy_.data()](std::size_t i) { to[i] = from[i]; });
    return span();
  }
  void store(std::size_t count = SIZE_MAX) {
    if constexpr (!is_in_place)
      q_.for_each(std::min(count, count_), [from = copy_.data(), to = first_](std::size_t i) { to[i] = from[i]; });
  }

 private:
  queue q_;
  Iterator first_;
  buffer<T> copy_;
  std::size_t count_;
};

template <class Iterator> auto stage(const queue& q, Iterator first, std::size_t count) {
  return staged<value_of<Iterator>, Iterator>(q, first, count);
}

}  // namespace weft::detail::cuda
