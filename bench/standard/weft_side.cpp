#include "standard/sides.hpp"

#include <weft/algorithms.hpp>

namespace bench {
namespace {

template <class T> std::span<T> span_at(void* data, std::size_t count) { return {static_cast<T*>(data), count}; }

template <class T> void submit(const weft::queue& q, const Job& job) {
  const auto items = span_at<T>(job.items, job.count), out = span_at<T>(job.out, job.count);
  switch (job.task) {
    case Task::reduce: return weft::reduce_async(q, items, span_at<T>(job.result, 1), T{0});
    case Task::scan: return weft::exclusive_scan(q, items, out);
    case Task::select: return weft::copy_if_async(q, items, out, span_at<std::size_t>(job.result, 1), IsOdd{});
    case Task::sort_keys: return weft::sort(q, items);
    default: return weft::sort_by_key(q, items, std::span(job.values, job.count));
  }
}

void histogram(const weft::queue& q, const Job& job) {
  const auto counts = span_at<std::uint32_t>(job.result, bins);
  if (job.item_bytes == 1) return weft::histogram(q, span_at<std::uint8_t>(job.items, job.count), counts);
  weft::histogram(q, span_at<std::uint32_t>(job.items, job.count), counts, 0, std::int64_t{1} << 32);
}

void submit_on_ranges(const weft::queue& q, const Job& job) {
  const auto items = span_at<std::uint32_t>(job.items, job.count), out = span_at<std::uint32_t>(job.out, job.count);
  const auto total = span_at<std::uint32_t>(job.result, 1);
  const auto number = span_at<std::size_t>(job.result, 1);
  const auto answer = span_at<bool>(job.result, 1);
  const auto product = [](auto both) { return std::get<0>(both) * std::get<1>(both); };
  switch (job.task) {
    case Task::squares: return weft::reduce_async(q, items | std::views::transform(Square{}), total, 0U);
    case Task::dot:
      return weft::reduce_async(q, weft::views::zip(items, out) | std::views::transform(product), total, 0U);
    case Task::count: return weft::count_if_async(q, items, number, IsOdd{});
    case Task::find: return weft::find_if_async(q, items, number, IsEven{});
    case Task::all_of: return weft::all_of_async(q, items, answer, IsOdd{});
    case Task::mismatch: return weft::mismatch_async(q, items, out, number);
    case Task::equal: return weft::equal_async(q, items, out, answer);
    case Task::iota: return weft::iota(q, out);
    default: return weft::adjacent_difference(q, items, out);
  }
}

}  // namespace

Side weft_side(const weft::queue& q) {
  return {"Weft", q,
          [q](const Job& job) {
            if (job.task == Task::histogram) return histogram(q, job);
            if (job.task >= Task::squares) return submit_on_ranges(q, job);
            job.item_bytes == 4 ? submit<std::uint32_t>(q, job) : submit<std::uint64_t>(q, job);
          },
          [q] { q.wait(); }, [](const Job&) { return std::vector<std::string>(1); }};
}

}  // namespace bench
