// A breadth-first search with indirect launches, beside one that reads each level's size back.
#include <weft/weft.hpp>

#include "time_in_turn.hpp"

#include <cstdio>
#include <deque>
#include <random>

namespace bench {
namespace {

using u32 = std::uint32_t;

constexpr u32 degree = 4, unreached = UINT32_MAX;

/// Each vertex has `degree` edges, to random vertices that are at most `reach` away on a ring. A shorter reach gives
/// more and smaller levels.
std::vector<u32> random_edges(u32 vertices, u32 reach) {
  std::mt19937 random(1);
  std::vector<u32> edges(std::size_t{vertices} * degree);
  for (std::size_t i = 0; i < edges.size(); ++i)
    edges[i] = (i / degree + vertices - reach + random() % (2 * reach + 1)) % vertices;
  return edges;
}

std::vector<u32> depths_on_host(const std::vector<u32>& edges) {
  std::vector<u32> depths(edges.size() / degree, unreached);
  depths[0] = 0;
  for (std::deque<u32> waiting{0}; !waiting.empty(); waiting.pop_front()) {
    for (const u32 next : std::span(edges).subspan(std::size_t{waiting.front()} * degree, degree)) {
      if (depths[next] != unreached) continue;
      depths[next] = depths[waiting.front()] + 1;
      waiting.push_back(next);
    }
  }
  return depths;
}

/// The kernel for one level. Two counters take turns. The launch has taken its size from one, which is then free to be
/// cleared, and the kernel counts the next level in the other.
struct Visit {
  void operator()(std::size_t i) const {
    if (i == 0) *count = 0;
    const std::size_t vertex = frontier[i];
    const u32 depth = weft::atomic_load(depths[vertex]) + 1;
    for (u32 edge = 0; edge < degree; ++edge) {
      const u32 next = edges[vertex * degree + edge];
      if (weft::atomic_min(depths[next], depth) == unreached) next_frontier[weft::atomic_add(*next_count, 1U)] = next;
    }
  }

  const u32 *edges, *frontier;
  u32 *depths, *next_frontier, *count, *next_count;
};

class Search {
 public:
  /// An even number, so that every batch starts with the same frontier and counter.
  static constexpr u32 batch_levels = 16;

  Search(const weft::queue& q, const std::vector<u32>& edges)
      : q_(q), edges_(q, edges), depths_(q, edges.size() / degree), frontiers_(q, 2 * depths_.size()), counts_(q, 2) {}

  std::vector<u32> depths() const { return q_.read(depths_); }

  void run_reading_back() {
    start();
    for (u32 level = 0, size = 1; size != 0; size = read_count(++level)) q_.for_each(size, visit(level));
  }

  void submit_batch() {
    for (u32 level = 0; level < batch_levels; ++level) weft::for_each_indirect(q_, count(level), visit(level));
  }

  /// The host only asks after each batch of levels whether the search has ended.
  template <class Submit> void run_in_batches(const Submit& submit) {
    start();
    do submit();
    while (read_count(0) != 0);
  }

 private:
  std::span<u32> count(u32 level) { return counts_.span().subspan(level % 2, 1); }
  u32* frontier(u32 level) { return frontiers_.data() + level % 2 * depths_.size(); }

  Visit visit(u32 level) {
    return {edges_.data(),       frontier(level),     depths_.data(),
            frontier(level + 1), count(level).data(), count(level + 1).data()};
  }

  void start() {
    q_.fill(depths_, unreached);
    q_.fill(depths_.span().first(1), 0U);
    q_.fill(frontiers_.span().first(1), 0U);
    q_.fill(count(1), 0U);
    q_.fill(count(0), 1U);
  }

  u32 read_count(u32 level) {
    q_.copy(count(level), on_host_);
    return on_host_[0];
  }

  weft::queue q_;
  weft::buffer<u32> edges_, depths_, frontiers_, counts_;
  weft::pinned_buffer<u32> on_host_{q_, 1};
};

void compare(const weft::queue& q, u32 vertices, u32 reach) {
  const std::vector<u32> edges = random_edges(vertices, reach), expected = depths_on_host(edges);
  Search reading(q, edges), indirect(q, edges), replayed(q, edges);
  const weft::graph batch(q, [&] { replayed.submit_batch(); });
  const std::vector<double> seconds = time_in_turn({[&] { reading.run_reading_back(); },
                                                    [&] { indirect.run_in_batches([&] { indirect.submit_batch(); }); },
                                                    [&] { replayed.run_in_batches([&] { batch.replay(); }); }});
  for (const Search* search : {&reading, &indirect, &replayed})
    if (search->depths() != expected) throw std::runtime_error("a result is wrong");
  u32 levels = 0;
  for (const u32 depth : expected) levels = std::max(levels, depth + 1);
  std::printf(
      "%8u vertices, %4u levels, ms: reading back %.2f, indirect %.2f (%.2f times as fast), in a graph %.2f (%.2f)\n",
      vertices, levels, seconds[0] * 1e3, seconds[1] * 1e3, seconds[0] / seconds[1], seconds[2] * 1e3,
      seconds[0] / seconds[2]);
}

}  // namespace
}  // namespace bench

int main(int argc, char** /*argv*/) try {
  if (argc > 1) throw std::invalid_argument("it takes no arguments; WEFT_DEVICE picks the device");
  const weft::queue q;
  std::printf("%s (%s), medians of %d\n", q.device().name().c_str(), q.device().model().c_str(), bench::repetitions);
  constexpr std::uint32_t vertices = 1 << 20;
  for (const std::uint32_t reach : {vertices >> 10, vertices >> 7, vertices >> 1}) bench::compare(q, vertices, reach);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "bench_search: %s\n", failure.what());
  return 1;
}
