// Radix sort for a processor, where one thread counts and then scatters each long chunk.
#pragma once

#include <weft/algorithms/radix_keys.hpp>

namespace weft::detail::algorithms {

/// Counts the digits in each chunk. `places` gets a row of `digit_values` counts for each chunk.
template <tile_config S, class Order>
void count_chunks(double_buffer<typename Order::bits> keys, size_t size, size_t chunk, Order order,
                  const pass_plan* plan, size_t* places) {
  declare_kernel<S>();
  if (plan->is_skipped != 0) return;
  auto& counts = shared<uint32_t[digit_values]>();
  for (uint32_t& count : counts) count = 0;
  const auto* const from = keys.side(plan->reads_scratch != 0);
  const size_t first = group_id().x * chunk, last = min_of(first + chunk, size);
  const digit_field field = plan->field;
#pragma unroll 4
  for (size_t i = first; i < last; ++i) ++counts[order.digit(from[i], field)];
  for (uint32_t digit = 0; digit < digit_values; ++digit) places[group_id().x * digit_values + digit] = counts[digit];
}

/// Replaces the counts in `places` with the output position of each chunk's first key of each digit.
template <tile_config S> void place_chunks(const pass_plan* plan, size_t* places, size_t chunks) {
  declare_kernel<S>();
  if (plan->is_skipped != 0) return;
  auto& next = shared<size_t[digit_values]>();
  for (uint32_t digit = 0; digit < digit_values; ++digit) next[digit] = plan->starts[0][digit];
  for (size_t i = 0; i < chunks * digit_values; ++i) {
    const size_t count = places[i];
    places[i] = next[i % digit_values];
    next[i % digit_values] += count;
  }
}

/// Stores an item and prefetches the next cache line, since the hardware prefetcher cannot follow 256 streams.
template <class T> void append(T* end, const T& item) {
  overwrite(*end, item);
  if (on(target::cpu, 300)) assembly<target::cpu>("prefetcht0 64(%0)", "r", end);
}

template <tile_config S, class Order, class Value>
void scatter_chunks(radix_job<Order, Value> job, size_t chunk, const pass_plan* plan, const size_t* places) {
  declare_kernel<S>();
  if (plan->is_skipped != 0) return;
  auto& next = shared<size_t[digit_values]>();
  for (uint32_t digit = 0; digit < digit_values; ++digit) next[digit] = places[group_id().x * digit_values + digit];
  const bool back = plan->reads_scratch != 0;
  const size_t first = group_id().x * chunk, last = min_of(first + chunk, job.size);
  const digit_field field = plan->field;
#pragma unroll 4
  for (size_t i = first; i < last; ++i) {
    const auto key = job.keys.side(back)[i];
    const size_t place = next[job.order.digit(key, field)]++;
    append(job.keys.side(!back) + place, key);
    if constexpr (has_values<Value>) append(job.values.side(!back) + place, job.values.side(back)[i]);
  }
}

template <tier Tier, class Order, class Value>
void sort_chunks(const dispatch_config& config, const radix_job<Order, Value>& job) {
  constexpr tile_config S{.tier = Tier};
  const size_t chunk = std::clamp<size_t>(divide_up(job.size, 4 * config.limits().compute_units), 1 << 13, 1 << 30);
  const size_t chunks = divide_up(job.size, chunk);
  buffer<size_t> counts(config.q, Order::passes * digit_values), places(config.q, chunks * digit_values);
  config.q.fill(counts, 0);
  const auto plans = make_plans<Tier>(config, {job.keys.primary, job.size}, job.order, counts.data());
  for (uint32_t pass = 0; pass < Order::passes; ++pass) {
    const pass_plan* const plan = plans.data() + pass;
    config.q.launch<count_chunks<S, Order>>(grid_of<S>(chunks), job.keys, job.size, chunk, job.order, plan, places);
    config.q.launch<place_chunks<S>>(grid_of<S>(1), plan, places, chunks);
    config.q.launch<scatter_chunks<S, Order, Value>>(grid_of<S>(chunks), job, chunk, plan, places);
  }
}

}  // namespace weft::detail::algorithms
