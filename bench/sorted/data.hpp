// The random inputs of a workload, and a digest of its results.
#pragma once

#include "device_ordinal.hpp"
#include "sorted/job.hpp"

#include <weft/algorithms.hpp>

namespace bench::sorted {

struct Workload {
  const char* name;
  Task task;
  /// The mean length of a segment or a run, the size of the range that is searched, or `k`. If it is negative, the
  /// length is the number of items divided by its magnitude.
  int length = 0;
  bool has_sorted_needles = false;
};

/// Holds `copies` inputs, so that calls can follow each other with no refilling, and do not find theirs in a cache.
class Data {
 public:
  Data(const weft::queue& q, const Workload& workload, std::size_t count, std::size_t copies)
      : q_(q),
        task_(workload.task),
        count_(count),
        length_(workload.length < 0 ? count / -workload.length : std::min<std::size_t>(workload.length, count)),
        original_(q, count),
        keys_(q, count * copies),
        values_(q, count * copies),
        out_(q, count * copies),
        out_values_(q, count * copies) {
    const std::span<word> keys = original_.span();
    if (task_ == Task::top_k) {
      weft::fill_normal(q, std::span(reinterpret_cast<float*>(keys.data()), count), 1);
    } else if (task_ >= Task::merge && task_ <= Task::set_symmetric_difference) {
      draw(keys.first(count / 2), 1, count, true);
      draw(keys.last(count / 2), 2, count, true);
    } else if (task_ == Task::inclusive_scan_by_key || task_ == Task::exclusive_scan_by_key) {
      draw(keys, 1, count / length_, true);
    } else {
      draw(keys, 1, ~0U, workload.has_sorted_needles);
    }
    if (task_ == Task::lower_bound) {
      bounds_ = weft::buffer<word>(q, length_);
      draw(bounds_.span(), 2, ~0U, true);
    } else if (sorts_in_place()) {
      bounds_ = weft::buffer<word>(q, count / length_ + 1);
      draw(bounds_.span(), 2, count, true);
      q.fill(bounds_.span().first(1), 0);
      q.fill(bounds_.span().last(1), count);
      host_bounds_ = q.read(bounds_);
    }
  }

  bool sorts_in_place() const { return task_ == Task::segmented_sort || task_ == Task::segmented_sort_by_key; }

  void fill() {
    q_.for_each(keys_.size(), [from = original_.span(), keys = keys_.data(), values = values_.data()](std::size_t i) {
      values[i] = i & (from.size() - 1);
      keys[i] = from[values[i]];
    });
    // An earlier way's result must not pass for the next one's.
    q_.fill(out_, 0);
    q_.fill(out_values_, 0);
    q_.wait();
    kept_ = 0;
  }

  Job job(std::size_t copy, int way, bool is_warm_up = false) {
    const std::size_t first = copy * count_;
    return {task_,
            count_,
            keys_.data() + first,
            values_.data() + first,
            bounds_.data(),
            host_bounds_.data(),
            bounds_.size(),
            length_,
            out_.data() + first,
            out_values_.data() + first,
            &kept_,
            device_ordinal(q_.device()),
            is_warm_up,
            way};
  }

  /// A sum of hashes of every result of the first copy with its position.
  std::uint64_t digest() const {
    const word* const first = (sorts_in_place() ? keys_ : out_).data();
    const word* const second = (sorts_in_place() ? values_ : out_values_).data();
    const auto hashes = weft::views::tabulate(task_ == Task::top_k ? length_ : count_, [=](std::size_t i) {
      return weft::philox(std::uint64_t{first[i]} << 32 | second[i], i).bits64();
    });
    return weft::reduce(q_, hashes, std::uint64_t{kept_});
  }

 private:
  using word = std::uint32_t;

  void draw(std::span<word> keys, int seed, std::size_t kinds, bool is_sorted) {
    weft::fill_uniform(q_, keys, seed, 0, kinds - 1);
    if (is_sorted) weft::sort(q_, keys);
  }

  weft::queue q_;
  Task task_;
  std::size_t count_, length_, kept_ = 0;
  weft::buffer<word> original_, keys_, values_, out_, out_values_, bounds_;
  std::vector<word> host_bounds_;
};

}  // namespace bench::sorted
