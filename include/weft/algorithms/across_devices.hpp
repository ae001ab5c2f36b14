// All-reduce, broadcast and all-gather over a list of queues, whose devices may be of any kinds.
#pragma once

#include <weft/algorithms/elementwise.hpp>
#include <weft/contract/exchange.hpp>
#include <weft/host/loaded_kernel.hpp>

#include <functional>
#include <initializer_list>
#include <vector>

namespace weft::detail::algorithms {

template <class Ranges> using range_in = decltype(*std::ranges::begin(std::declval<Ranges&>()));

/// The queues that take part in one call, and the checks on their ranges.
class queue_list {
 public:
  template <class Queues>
  queue_list(const Queues& queues, const char* name)
      : queues_(std::ranges::begin(queues), std::ranges::end(queues)), name_(name) {}

  std::size_t size() const { return queues_.size(); }
  const queue& operator[](std::size_t rank) const { return queues_[rank]; }

  /// Checks that each queue has a range on its own device, and that all are equally long.
  template <class T, class Ranges> std::vector<std::span<T>> spans_of(Ranges& ranges, const std::string& role) const {
    static_assert(!host_container<range_in<Ranges>>,
                  "weft: these ranges' elements are in host memory; copy them to weft::buffers and pass those");
    static_assert(std::is_const_v<T> || !std::is_const_v<element_type_of<range_in<Ranges>>>,
                  "weft: an algorithm cannot write to a range of const elements");
    std::vector<std::span<T>> spans;
    spans.reserve(size());
    for (auto&& range : ranges) spans.push_back(span_of(range));
    if (spans.size() != size())
      refuse("there are " + decimal(size()) + " queues, but " + decimal(spans.size()) + " " + role + "s");
    for (std::size_t rank = 0; rank < size(); ++rank) {
      const std::string which = role + " " + decimal(rank);
      check(abi::check_range(handle_of(queues_[rank]), spans[rank].data(), spans[rank].size(), sizeof(T), name_,
                             which.c_str()));
      if (spans[rank].size() != spans[0].size()) refuse_size(which, spans[rank].size(), role, spans[0].size());
    }
    return spans;
  }

  template <class T> void require_disjoint(const std::vector<std::span<T>>& spans, const std::string& role) const {
    for (std::size_t later = 0; later < size(); ++later)
      for (std::size_t earlier = 0; earlier < later; ++earlier)
        if (overlap(spans[earlier], spans[later]))
          refuse(role + "s " + decimal(earlier) + " and " + decimal(later) + " overlap");
  }

  /// Makes each queue's later work wait for the earlier work of all the others.
  void synchronise() const {
    if (size() == 1) return;
    std::vector<event> reached;
    reached.reserve(size());
    for (const queue& each : queues_) reached.push_back(each.record());
    for (std::size_t rank = 0; rank < size(); ++rank)
      for (std::size_t other = 0; other < size(); ++other)
        if (other != rank) queues_[rank].wait(reached[other]);
  }

  /// Returns whether the vendor's library has taken the exchange. Otherwise the caller does it with copies.
  template <class From, class T>
  bool exchange_by_vendor(abi::exchange::operation what, const std::vector<std::span<From>>& inputs,
                          const std::vector<std::span<T>>& outputs, std::size_t root = 0) const {
    if (size() < 2 || inputs[0].empty()) return false;
    std::vector<abi::exchange::member> members;
    members.reserve(size());
    for (std::size_t rank = 0; rank < size(); ++rank)
      members.push_back({handle_of(queues_[rank]), inputs[rank].data(), outputs[rank].data()});
    const abi::exchange described{what, number_of<T>(), sizeof(T), inputs[0].size(), root, members.data(), size()};
    bool done = false;
    check(abi::exchange_by_vendor(&described, &done));
    return done;
  }

  [[noreturn]] void refuse(const std::string& why) const { throw error(errc::invalid_argument, name_ + (": " + why)); }

 private:
  [[noreturn]] void refuse_size(const std::string& which, std::size_t size, const std::string& role,
                                std::size_t first) const {
    refuse("the size of " + which + " is " + decimal(size) + ", but that of " + role + " 0 is " + decimal(first));
  }

  std::vector<queue> queues_;
  const char* name_;
};

/// Whether `Op` is `std::plus` or the like, on numbers that the vendors' libraries know.
template <template <class> class Operator, class Op, class T>
concept is_on_numbers = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
                        (std::is_same_v<Op, Operator<void>> || std::is_same_v<Op, Operator<T>>);

/// Returns part `rank` of a range that is divided evenly into `count` parts.
template <class T> std::span<T> part_of(std::span<T> whole, std::size_t rank, std::size_t count) {
  const std::size_t each = divide_up(whole.size(), count), first = min_of(rank * each, whole.size());
  return whole.subspan(first, min_of(each, whole.size() - first));
}

/// Collects part `rank` of every range on that rank's device, and combines them into the start of the returned buffer.
template <class T, class Op>
buffer<T> reduce_part(const queue& q, const std::vector<std::span<T>>& ranges, std::size_t rank, const Op& op) {
  const std::size_t count = ranges.size(), size = part_of(ranges[0], rank, count).size();
  buffer<T> parts(q, count * size);
  // Starting from its own rank, each queue reads from a different device at any time.
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t source = (rank + step) % count;
    q.copy_async(part_of(ranges[source], rank, count), parts.span().subspan(source * size, size));
  }
  q.for_each(size, [items = parts.data(), count, size, combine = callable<Op>{op}](std::size_t i) {
    T total = items[i];
    for (std::size_t source = 1; source < count; ++source)
      overwrite(total, static_cast<T>(combine(total, items[source * size + i])));
    overwrite(items[i], total);
  });
  return parts;
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Combines the ranges element by element in the order of the list, and leaves the same result in all of them.
/// `ranges[i]` is a buffer or span on the device of `queues[i]`. `op` must be associative. NCCL or RCCL may add or
/// multiply floating-point numbers in another order.
template <std::ranges::range Queues = std::initializer_list<queue>, std::ranges::range Ranges, class Op = std::plus<>>
void all_reduce(const Queues& queues, Ranges&& ranges, Op op = {}) {
  using namespace detail::algorithms;
  using T = value_type_of<range_in<Ranges>>;
  const queue_list all(queues, "weft::all_reduce");
  const std::vector<std::span<T>> spans = all.spans_of<T>(ranges, "range");
  all.require_disjoint(spans, "range");
  const std::size_t count = all.size();
  if (count < 2 || spans[0].empty()) return;

  all.synchronise();
  using operation = detail::abi::exchange::operation;
  if (is_on_numbers<std::plus, Op, T> && all.exchange_by_vendor(operation::sum, spans, spans)) return;
  if (is_on_numbers<std::multiplies, Op, T> && all.exchange_by_vendor(operation::product, spans, spans)) return;
  std::vector<buffer<T>> reduced;
  reduced.reserve(count);
  for (std::size_t rank = 0; rank < count; ++rank) reduced.push_back(reduce_part(all[rank], spans, rank, op));
  all.synchronise();
  for (std::size_t rank = 0; rank < count; ++rank) {
    for (std::size_t step = 0; step < count; ++step) {
      const std::size_t source = (rank + step) % count;
      const std::span<T> part = part_of(spans[rank], source, count);
      all[rank].copy_async(reduced[source].span().first(part.size()), part);
    }
  }
}

/// Copies `ranges[root]` to all the other ranges. `ranges[i]` is a buffer or span on the device of `queues[i]`.
template <std::ranges::range Queues = std::initializer_list<queue>, std::ranges::range Ranges>
void broadcast(const Queues& queues, Ranges&& ranges, size_argument root = 0) {
  using namespace detail::algorithms;
  using T = value_type_of<range_in<Ranges>>;
  const queue_list all(queues, "weft::broadcast");
  const std::vector<std::span<T>> spans = all.spans_of<T>(ranges, "range");
  all.require_disjoint(spans, "range");
  const std::size_t count = all.size();
  if (root >= count)
    all.refuse("the root is " + detail::decimal(std::size_t{root}) + ", but there are " + detail::decimal(count) +
               " queues");

  all.synchronise();
  if (all.exchange_by_vendor(detail::abi::exchange::operation::broadcast, spans, spans, root)) return;
  // The ranges that have the data double in each round, so that the root's link is not the bottleneck.
  for (std::size_t served = 1; served < count; served *= 2) {
    for (std::size_t from = 0; from < served && from + served < count; ++from) {
      const std::size_t source = (root + from) % count, target = (source + served) % count;
      all[target].copy_async(spans[source], spans[target]);
    }
    all.synchronise();
  }
}

/// Fills each output with all the inputs, one after another in the order of the list. `inputs[i]` and `outputs[i]` are
/// buffers or spans on the device of `queues[i]`. An input may be its own part of its own output.
template <std::ranges::range Queues = std::initializer_list<queue>, std::ranges::range Inputs,
          std::ranges::range Outputs>
void all_gather(const Queues& queues, Inputs&& inputs, Outputs&& outputs) {
  using namespace detail::algorithms;
  using T = value_type_of<range_in<Outputs>>;
  const queue_list all(queues, "weft::all_gather");
  const std::vector<std::span<const T>> from = all.spans_of<const T>(inputs, "input");
  const std::vector<std::span<T>> to = all.spans_of<T>(outputs, "output");
  const std::size_t count = all.size();
  if (count == 0) return;
  if (to[0].size() != count * from[0].size())
    all.refuse("each output has " + detail::decimal(to[0].size()) + " elements, but the inputs have " +
               detail::decimal(count * from[0].size()) + " in all");
  all.require_disjoint(to, "output");
  for (std::size_t input = 0; input < count; ++input)
    for (std::size_t output = 0; output < count; ++output)
      if (overlap(from[input], to[output]) && from[input].data() != part_of(to[input], input, count).data())
        all.refuse("input " + detail::decimal(input) + " and output " + detail::decimal(output) + " overlap");

  all.synchronise();
  if (all.exchange_by_vendor(detail::abi::exchange::operation::gather, from, to)) return;
  for (std::size_t rank = 0; rank < count; ++rank) {
    for (std::size_t step = 0; step < count; ++step) {
      const std::size_t source = (rank + step) % count;
      all[rank].copy_async(from[source], part_of(to[rank], source, count));
    }
  }
  all.synchronise();
}

}  // namespace weft
