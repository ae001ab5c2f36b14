#include "sorted/weft_side.hpp"

#include <weft/algorithms.hpp>

namespace bench::sorted {

void submit_to_weft(const weft::queue& q, const Job& job) {
  const std::size_t half = job.count / 2;
  const std::span keys(job.keys, job.count), values(job.values, job.count), out(job.out, job.count),
      out_values(job.out_values, job.count), a = keys.first(half), b = keys.last(half);
  const std::span bounds(job.bounds, job.bound_count);
  const auto floats = [](std::span<std::uint32_t> words) {
    return std::span(reinterpret_cast<float*>(words.data()), words.size());
  };
  switch (job.task) {
    case Task::lower_bound: weft::lower_bound(q, bounds, keys, out); break;
    case Task::merge: weft::merge(q, a, b, out); break;
    case Task::merge_by_key: weft::merge_by_key(q, a, values.first(half), b, values.last(half), out, out_values); break;
    case Task::set_union: *job.kept = weft::set_union(q, a, b, out); break;
    case Task::set_intersection: *job.kept = weft::set_intersection(q, a, b, out); break;
    case Task::set_difference: *job.kept = weft::set_difference(q, a, b, out); break;
    case Task::set_symmetric_difference: *job.kept = weft::set_symmetric_difference(q, a, b, out); break;
    case Task::inclusive_scan_by_key: weft::inclusive_scan_by_key(q, keys, values, out); break;
    case Task::exclusive_scan_by_key: weft::exclusive_scan_by_key(q, keys, values, out); break;
    case Task::segmented_sort: weft::segmented_sort(q, keys, bounds); break;
    case Task::segmented_sort_by_key: weft::segmented_sort_by_key(q, keys, values, bounds); break;
    case Task::argsort: weft::argsort(q, keys, out); break;
    case Task::top_k: weft::top_k(q, floats(keys), floats(out.first(job.k)), out_values.first(job.k)); break;
  }
}

}  // namespace bench::sorted
