// Random inputs, and checks of the results by plain kernels that share nothing with the algorithms.
#pragma once

#include "standard/workload.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bench {

/// Steele, Lea and Flood's SplitMix64.
constexpr std::uint64_t random_bits(std::uint64_t index) {
  std::uint64_t x = (index + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

template <class T> struct Input {
  T operator[](std::size_t index) const {
    std::uint64_t bits = random_bits(5 * index);
    for (std::size_t i = 1; is_low_entropy && i < 5; ++i) bits &= random_bits(5 * index + i);
    return static_cast<T>(bits);
  }

  bool is_low_entropy;
};

/// Holds `copies` inputs, so that calls can follow each other with no refilling, and do not find theirs in a cache.
template <class T> class Data {
 public:
  Data(const weft::queue& q, const Workload& workload, std::size_t count, std::size_t copies)
      : q_(q),
        task_(workload.task),
        input_{workload.is_low_entropy},
        count_(count),
        items_(q, count * copies),
        out_(q, uses_out(task_) ? count * copies : 0),
        values_(q, task_ == Task::sort_pairs ? count * copies : 0),
        result_(q, bins) {}

  void fill() {
    q_.for_each(items_.size(),
                [items = items_.data(), values = values_.span(), input = input_, count = count_](std::size_t i) {
                  items[i] = input[i];
                  if (!values.empty()) values[i] = i % count;
                });
    // An earlier way's result must not pass for the next one's.
    q_.fill(out_, 0);
    q_.fill(result_, 0);
    if (task_ == Task::dot || (task_ >= Task::find && task_ <= Task::equal)) make_odd();
    q_.wait();
  }

  Job job(std::size_t copy, int way) {
    const auto part = [&](auto& whole) { return whole.empty() ? nullptr : whole.data() + copy * count_; };
    return {task_, sizeof(T), count_, part(items_), part(values_), part(out_), result_.data(), 0, false, way};
  }

  /// Checks the result in the first copy.
  bool is_right() {
    const Input<T> in = input_;
    const T *const items = items_.data(), *const out = out_.data();
    const std::uint32_t* const values = values_.data();
    switch (task_) {
      case Task::reduce: return result<T>() == static_cast<T>(sum([=](std::size_t i) { return in[i]; }));
      case Task::scan:
        return sum([=](std::size_t i) { return out[i] != static_cast<T>(i == 0 ? 0 : out[i - 1] + in[i - 1]); }) == 0;
      case Task::select: return is_selected();
      case Task::histogram: return is_counted();
      case Task::squares: return result<T>() == static_cast<T>(sum([=](std::size_t i) { return Square{}(in[i]); }));
      case Task::dot: return result<T>() == static_cast<T>(sum([=](std::size_t i) { return Square{}(in[i] | 1); }));
      case Task::count: return result<std::size_t>() == sum([=](std::size_t i) { return IsOdd{}(in[i]); });
      case Task::find:
      case Task::mismatch: return result<std::size_t>() == count_ / 2;
      case Task::all_of:
      case Task::equal: return result<std::uint8_t>() == 1;
      case Task::iota: return sum([=](std::size_t i) { return out[i] != i; }) == 0;
      case Task::differences:
        return sum([=](std::size_t i) { return out[i] != static_cast<T>(in[i] - (i == 0 ? 0 : in[i - 1])); }) == 0;
      case Task::sort_keys:
        return sum([=](std::size_t i) { return i != 0 && items[i] < items[i - 1]; }) == 0 &&
               sum([=](std::size_t i) { return random_bits(items[i]) - random_bits(in[i]); }) == 0;
      default:
        return sum([=, count = count_](std::size_t i) {
                 return values[i] >= count || items[i] != in[values[i]] ||
                        (i != 0 && std::pair(items[i], values[i]) <= std::pair(items[i - 1], values[i - 1]));
               }) == 0;
    }
  }

 private:
  static constexpr std::size_t chunk = 1024;

  static bool uses_out(Task task) {
    return task == Task::scan || task == Task::select || task == Task::dot || task >= Task::mismatch;
  }

  /// Makes the items odd and copies them to `out`. A search for a position then gets an even item in the middle.
  void make_odd() {
    const std::size_t even_at = task_ == Task::find || task_ == Task::mismatch ? count_ / 2 : count_;
    q_.for_each(items_.size(), [=, items = items_.data(), out = out_.span(), count = count_](std::size_t i) {
      const T odd = items[i] | 1;
      items[i] = i % count == even_at ? odd - 1 : odd;
      if (!out.empty()) out[i] = odd;
    });
  }

  template <class Result> Result result() {
    return q_.read(std::span(reinterpret_cast<Result*>(result_.data()), 1))[0];
  }

  template <class Term> std::vector<std::uint64_t> chunk_sums(const Term& term) const {
    weft::buffer<std::uint64_t> sums(q_, count_ / chunk);
    q_.for_each(sums.size(), [=, to = sums.data()](std::size_t c) {
      std::uint64_t total = 0;
      for (std::size_t i = c * chunk; i < (c + 1) * chunk; ++i) total += term(i);
      to[c] = total;
    });
    return q_.read(sums);
  }

  template <class Term> std::uint64_t sum(const Term& term) const {
    const auto sums = chunk_sums(term);
    return std::reduce(sums.begin(), sums.end());
  }

  bool is_selected() {
    auto starts = chunk_sums([in = input_](std::size_t i) { return IsOdd{}(in[i]); });
    if (result<std::size_t>() != std::reduce(starts.begin(), starts.end())) return false;
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint64_t{0});
    weft::buffer places(q_, starts);
    return sum([in = input_, out = out_.data(), next = places.data()](std::size_t i) {
             return IsOdd{}(in[i]) && out[next[i / chunk]++] != in[i];
           }) == 0;
  }

  /// Compares the bins by a sum with a random weight for each.
  bool is_counted() {
    const auto counts = q_.read(std::span(reinterpret_cast<std::uint32_t*>(result_.data()), bins));
    std::uint64_t weighted = 0;
    for (std::uint32_t bin = 0; bin < bins; ++bin) weighted += counts[bin] * random_bits(bin);
    return weighted == sum([in = input_](std::size_t i) { return random_bits(in[i] >> 8 * (sizeof(T) - 1)); });
  }

  weft::queue q_;
  Task task_;
  Input<T> input_;
  std::size_t count_;
  weft::buffer<T> items_, out_;
  weft::buffer<std::uint32_t> values_;
  weft::buffer<std::uint64_t> result_;
};

}  // namespace bench
