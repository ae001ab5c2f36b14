// The standard kernels by TBB: through the standard library's parallel algorithms, through its own, and on one thread.
#include "standard/job.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>
#include <tbb/parallel_scan.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <execution>
#include <iterator>
#include <numeric>
#include <utility>

namespace bench {
namespace {

constexpr const char* ways[] = {"std::execution::par_unseq", "std::execution::unseq", "TBB's own algorithm"};

template <class T, class Policy> void run_standard(const Job& job, const Policy& policy) {
  T* const first = static_cast<T*>(job.items);
  T* const last = first + job.count;
  T* const out = static_cast<T*>(job.out);
  switch (job.task) {
    case Task::reduce: *static_cast<T*>(job.result) = std::reduce(policy, first, last); break;
    case Task::scan: std::exclusive_scan(policy, first, last, out, T{0}); break;
    case Task::select:
      *static_cast<std::size_t*>(job.result) = std::copy_if(policy, first, last, out, IsOdd{}) - out;
      break;
    default: std::sort(policy, first, last);
  }
}

using Range = tbb::blocked_range<std::size_t>;

/// Without a branch on the item, which would be mispredicted half of the time.
template <class T> std::size_t copy_odd(const T* first, const T* last, T* out, std::size_t place) {
  while (last != first && !IsOdd{}(last[-1])) --last;  // Or a dropped item would land in the next range's output.
  for (; first != last; ++first) {
    const T item = *first;
    out[place] = item;
    place += IsOdd{}(item) ? 1 : 0;
  }
  return place;
}

template <class T> void run_own(const Job& job) {
  T* const in = static_cast<T*>(job.items);
  T* const out = static_cast<T*>(job.out);
  const Range all(0, job.count, 1 << 13);
  const auto add = [in](const Range& part, T sum) { return std::accumulate(in + part.begin(), in + part.end(), sum); };
  const auto scan = [&](const Range& part, T sum, bool writes) {
    if (!writes) return add(part, sum);
    for (std::size_t i = part.begin(), end = part.end(); i != end; ++i) out[i] = std::exchange(sum, sum + in[i]);
    return sum;
  };
  const auto select = [&](const Range& part, std::size_t kept, bool writes) {
    return writes ? copy_odd(in + part.begin(), in + part.end(), out, kept)
                  : std::transform_reduce(in + part.begin(), in + part.end(), kept, std::plus{},
                                          [](T item) { return std::size_t{IsOdd{}(item)}; });
  };
  switch (job.task) {
    case Task::reduce: *static_cast<T*>(job.result) = tbb::parallel_reduce(all, T{0}, add, std::plus{}); break;
    case Task::scan: tbb::parallel_scan(all, T{0}, scan, std::plus{}); break;
    case Task::select:
      *static_cast<std::size_t*>(job.result) = tbb::parallel_scan(all, std::size_t{0}, select, std::plus{});
      break;
    default: tbb::parallel_sort(in, in + job.count);
  }
}

template <class Policy> void run_on_ranges(const Job& job, const Policy& policy) {
  auto* const first = static_cast<std::uint32_t*>(job.items);
  auto* const last = first + job.count;
  auto* const out = static_cast<std::uint32_t*>(job.out);
  const auto give = [&]<class Result>(Result result) { *static_cast<Result*>(job.result) = result; };
  switch (job.task) {
    case Task::squares: return give(std::transform_reduce(policy, first, last, 0U, std::plus{}, Square{}));
    case Task::dot: return give(std::transform_reduce(policy, first, last, out, 0U));
    case Task::count: return give(std::count_if(policy, first, last, IsOdd{}));
    case Task::find: return give(std::find_if(policy, first, last, IsEven{}) - first);
    case Task::all_of: return give(std::all_of(policy, first, last, IsOdd{}));
    case Task::mismatch: return give(std::mismatch(policy, first, last, out).first - first);
    case Task::equal: return give(std::equal(policy, first, last, out));
    case Task::iota:
      return std::for_each(policy, out, out + job.count, [out](std::uint32_t& item) { item = &item - out; });
    default: std::adjacent_difference(policy, first, last, out);
  }
}

template <class T> void run(const Job& job) {
  switch (job.way) {
    case 0: return run_standard<T>(job, std::execution::par_unseq);
    case 1: return run_standard<T>(job, std::execution::unseq);
    default: return run_own<T>(job);
  }
}

}  // namespace

const char* bench_peer_way(const Job* job) {
  const bool has_algorithm = job->task != Task::histogram && job->task != Task::sort_pairs;
  const int count = job->task >= Task::squares ? 2 : std::ssize(ways);
  return has_algorithm && job->way < count ? ways[job->way] : nullptr;
}

const char* bench_peer_submit(const Job* job) {
  if (job->task >= Task::squares) {
    job->way == 0 ? run_on_ranges(*job, std::execution::par_unseq) : run_on_ranges(*job, std::execution::unseq);
  } else {
    job->item_bytes == 4 ? run<std::uint32_t>(*job) : run<std::uint64_t>(*job);
  }
  return nullptr;
}

const char* bench_peer_wait() { return nullptr; }

}  // namespace bench
