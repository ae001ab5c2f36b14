// The algorithms on sorted ranges and keys by TBB, through the standard library's parallel algorithms where it has one.
#include "sorted/job.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_scan.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <bit>
#include <execution>
#include <ranges>
#include <span>
#include <vector>

namespace bench::sorted {
namespace {

using word = std::uint32_t;
using Range = tbb::blocked_range<std::size_t>;
constexpr auto parallel = std::execution::par_unseq;

template <class Body> void for_each_index(std::size_t count, const Body& body) {
  tbb::parallel_for(Range(0, count), [&](const Range& part) {
    for (std::size_t i = part.begin(), end = part.end(); i != end; ++i) body(i);
  });
}

/// A key above its index. Any sort of these is stable.
std::uint64_t paired(word key, std::size_t index) { return std::uint64_t{key} << 32 | index; }

std::vector<std::uint64_t> pairs;

template <class T> void sort_by_way(const Job& job, T* first, T* last) {
  job.way == 0 ? tbb::parallel_sort(first, last) : std::sort(parallel, first, last);
}

void merge_by_key(const Job& job) {
  const std::size_t half = job.count / 2;
  tbb::parallel_for(Range(0, job.count, 1 << 12), [&](const Range& part) {
    const std::size_t first = part.begin();
    const auto splits = std::views::iota(first - std::min(first, half), std::min(first, half));
    std::size_t a = *std::ranges::partition_point(
        splits, [&](std::size_t i) { return job.keys[i] <= job.keys[half + first - 1 - i]; });
    std::size_t b = half + first - a;
    for (std::size_t i = first; i != part.end(); ++i) {
      const std::size_t taken = a == half || (b != job.count && job.keys[b] < job.keys[a]) ? b++ : a++;
      job.out[i] = job.keys[taken];
      job.out_values[i] = job.values[taken];
    }
  });
}

void scan_by_key(const Job& job) {
  struct Run {
    word total;
    bool has_start;
  };
  const auto scan = [job](const Range& part, Run run, bool writes) {
    for (std::size_t i = part.begin(), end = part.end(); i != end; ++i) {
      const bool starts = i == 0 || job.keys[i] != job.keys[i - 1];
      const word before = run.total & (word{starts} - 1);
      run = {before + job.values[i], run.has_start || starts};
      if (writes) job.out[i] = job.task == Task::inclusive_scan_by_key ? run.total : before;
    }
    return run;
  };
  tbb::parallel_scan(Range(0, job.count, 1 << 13), Run{}, scan,
                     [](Run a, Run b) { return b.has_start ? b : Run{a.total + b.total, a.has_start}; });
}

void sort_segments(const Job& job) {
  for_each_index(job.bound_count - 1, [&](std::size_t s) {
    const word first = job.bounds[s], last = job.bounds[s + 1];
    if (job.task == Task::segmented_sort)
      return last - first < 1 << 12 ? std::sort(job.keys + first, job.keys + last)
                                    : sort_by_way(job, job.keys + first, job.keys + last);
    for (word i = first; i < last; ++i) pairs[i] = paired(job.keys[i], job.values[i]);
    std::sort(pairs.data() + first, pairs.data() + last);
    for (word i = first; i < last; ++i) {
      job.keys[i] = pairs[i] >> 32;
      job.values[i] = static_cast<word>(pairs[i]);
    }
  });
}

/// Way 0 keeps a heap for each thread, and way 1 partitions a copy of the whole input.
void top_k(const Job& job) {
  const auto pair_at = [&](std::size_t i) { return paired(job.keys[i] ^ (job.keys[i] >> 31 != 0 ? 0 : ~0U >> 1), i); };
  std::size_t candidates = job.count;
  if (job.way == 0) {
    const std::size_t parts = std::min<std::size_t>(tbb::this_task_arena::max_concurrency(), job.count / job.k);
    candidates = parts * job.k;
    for_each_index(parts, [&](std::size_t part) {
      const std::span heap(pairs.data() + part * job.k, job.k);
      std::size_t i = job.count * part / parts;
      for (std::uint64_t& pair : heap) pair = pair_at(i++);
      std::ranges::make_heap(heap);
      const auto number_at = [&](word index) { return std::bit_cast<float>(job.keys[index]); };
      float least = number_at(heap[0]);
      for (const std::size_t end = job.count * (part + 1) / parts; i != end; ++i) {
        if (number_at(i) <= least) continue;
        std::ranges::pop_heap(heap);
        heap.back() = pair_at(i);
        std::ranges::push_heap(heap);
        least = number_at(heap[0]);
      }
    });
  } else {
    for_each_index(job.count, [&](std::size_t i) { pairs[i] = pair_at(i); });
  }
  std::uint64_t* const first = pairs.data();
  candidates < 1 << 16 ? std::nth_element(first, first + job.k, first + candidates)
                       : std::nth_element(parallel, first, first + job.k, first + candidates);
  tbb::parallel_sort(first, first + job.k);
  for (std::size_t i = 0; i < job.k; ++i) job.out[i] = job.keys[job.out_values[i] = static_cast<word>(pairs[i])];
}

void run(const Job& job) {
  if (pairs.size() < job.count) pairs.resize(job.count);
  const word *const a = job.keys, *const b = a + job.count / 2, *const end = a + job.count;
  switch (job.task) {
    case Task::lower_bound:
      for_each_index(job.count, [job](std::size_t i) {
        job.out[i] = std::lower_bound(job.bounds, job.bounds + job.bound_count, job.keys[i]) - job.bounds;
      });
      break;
    case Task::merge: std::merge(parallel, a, b, b, end, job.out); break;
    case Task::merge_by_key: merge_by_key(job); break;
    case Task::set_union: *job.kept = std::set_union(parallel, a, b, b, end, job.out) - job.out; break;
    case Task::set_intersection: *job.kept = std::set_intersection(parallel, a, b, b, end, job.out) - job.out; break;
    case Task::set_difference: *job.kept = std::set_difference(parallel, a, b, b, end, job.out) - job.out; break;
    case Task::set_symmetric_difference:
      *job.kept = std::set_symmetric_difference(parallel, a, b, b, end, job.out) - job.out;
      break;
    case Task::inclusive_scan_by_key:
    case Task::exclusive_scan_by_key: scan_by_key(job); break;
    case Task::segmented_sort:
    case Task::segmented_sort_by_key: sort_segments(job); break;
    case Task::argsort:
      for_each_index(job.count, [&](std::size_t i) { pairs[i] = paired(job.keys[i], i); });
      sort_by_way(job, pairs.data(), pairs.data() + job.count);
      for_each_index(job.count, [&](std::size_t i) { job.out[i] = static_cast<word>(pairs[i]); });
      break;
    case Task::top_k: top_k(job); break;
  }
}

}  // namespace

const char* bench_peer_way(const Job* job) {
  const auto among = [&](const char* first, const char* second = nullptr) {
    return job->way == 0 ? first : job->way == 1 ? second : nullptr;
  };
  switch (job->task) {
    case Task::lower_bound:
    case Task::merge_by_key:
    case Task::segmented_sort_by_key: return among("parallel_for");
    case Task::inclusive_scan_by_key:
    case Task::exclusive_scan_by_key: return among("parallel_scan");
    case Task::segmented_sort:
    case Task::argsort: return among("parallel_sort", "par_unseq");
    case Task::top_k: return among("heaps", "nth_element");
    default: return among("par_unseq");
  }
}

const char* bench_peer_submit(const Job* job) {
  run(*job);
  return nullptr;
}

const char* bench_peer_wait() { return nullptr; }

}  // namespace bench::sorted
