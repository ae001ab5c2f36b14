// Recursion, virtual calls and the heap, beside the same code under nvcc.
#include "language/workloads.hpp"
#include "peer_library.hpp"
#include "ways.hpp"

#include <weft/weft.hpp>

#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <random>

namespace bench {
namespace {

constexpr std::array<uint32_t, 4> group_sizes{32, 64, 128, 256};

/// Adds the hierarchy over `points`, split at the median of the longer side, and returns the index of its root.
int add_nodes(std::span<Box> points, std::vector<Node>& nodes) {
  Box box = points.front();
  for (const Box& point : points)
    box = {std::min(box.min_x, point.min_x), std::min(box.min_y, point.min_y), std::max(box.max_x, point.max_x),
           std::max(box.max_y, point.max_y)};
  const auto index = static_cast<int>(nodes.size());
  nodes.push_back({box, -1, -1});
  if (points.size() == 1) return index;
  const std::size_t half = points.size() / 2;
  std::ranges::nth_element(points, points.begin() + static_cast<std::ptrdiff_t>(half), {},
                           box.max_x - box.min_x > box.max_y - box.min_y ? &Box::min_x : &Box::min_y);
  const int left = add_nodes(points.first(half), nodes), right = add_nodes(points.subspan(half), nodes);
  nodes[index] = {box, left, right};
  return index;
}

std::vector<Node> random_hierarchy() {
  std::mt19937 random(1);
  std::uniform_int_distribution<int> coordinate(0, world_size - 1);
  std::vector<Box> points(1 << 16);
  for (Box& point : points) {
    const int x = coordinate(random), y = coordinate(random);
    point = {x, y, x, y};
  }
  std::vector<Node> nodes;
  add_nodes(points, nodes);
  return nodes;
}

template <Workload Which> void run_thread(Data data) {
  const auto thread = static_cast<uint32_t>(weft::global_id().x);
  data.results[thread] = compute<Which>(data, thread);
}

/// Weft or its peer, with the data on its device.
struct Side {
  Side(const weft::queue& q, const std::vector<Node>& hierarchy, uint32_t threads)
      : q(q), nodes(q, hierarchy), slots(q, operation_count), results(q, threads) {
    q.wait();
  }

  Data data() { return {nodes.data(), slots.data(), results.data()}; }

  double seconds(Workload workload, int way) {
    const auto start = std::chrono::steady_clock::now();
    run({workload, data(), static_cast<uint32_t>(results.size()), group_sizes[way]});
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  /// Returns the fastest group size, having checked a sample of its results against the host's.
  int checked_way(Workload workload, const Data& on_host) {
    const int way = fastest_way(group_sizes.size(), 3, [&](int each) { return seconds(workload, each); });
    q.fill(results, ~0U);
    q.wait();
    seconds(workload, way);
    const std::vector<uint32_t> found = q.read(results);
    with_workload(workload, [&]<Workload Which>() {
      for (uint32_t thread = 0; thread < found.size(); thread += 97)
        if (found[thread] != compute<Which>(on_host, thread)) throw std::runtime_error("a result is wrong");
    });
    return way;
  }

  weft::queue q;
  weft::buffer<Node> nodes;
  weft::buffer<Slot> slots;
  weft::buffer<uint32_t> results;
  std::function<void(const LanguageJob&)> run;
};

void compare(const char* name, Workload workload, const Data& on_host, std::span<Side> sides) {
  std::vector<int> ways;
  for (Side& side : sides) ways.push_back(side.checked_way(workload, on_host));
  std::vector<std::vector<double>> times(sides.size());
  for (int round = 0; round < 5; ++round) {
    for (std::size_t i = 0; i < sides.size(); ++i) {
      sides[i].seconds(workload, ways[i]);  // The first launch after another API's pays for a switch of contexts.
      times[i].push_back(sides[i].seconds(workload, ways[i]));
    }
  }
  std::printf("%-34s", name);
  for (std::size_t i = 0; i < sides.size(); ++i)
    std::printf(" %10.3f %6u", 1e3 * median(times[i]), group_sizes[ways[i]]);
  if (sides.size() == 2) std::printf(" %8.2f", median(times[1]) / median(times[0]));
  std::puts("");
}

void run() {
  const weft::queue q;
  const uint32_t threads = q.device().limits().memory_bytes < 32ULL << 30 ? 1 << 14 : 1 << 20;
  const std::vector<Node> hierarchy = random_hierarchy();
  std::vector<Slot> slots(operation_count);
  for (uint32_t i = 0; i < operation_count; ++i) fill_slot(slots.data(), i);

  std::vector<Side> sides;
  Side& own = sides.emplace_back(q, hierarchy, threads);
  q.for_each(operation_count,
             [slots = own.slots.data()](std::size_t i) { fill_slot(slots, static_cast<uint32_t>(i)); });
  own.run = [&](const LanguageJob& job) {
    with_workload(job.workload, [&]<Workload Which>() {
      q.launch<run_thread<Which>>(weft::threads(job.threads, job.group_size), job.data);
    });
    q.wait();
  };
  if (const auto peer =
          q.device().target() != weft::target::cpu ? PeerLibrary::open(q, "", "language") : std::nullopt) {
    Side& other = sides.emplace_back(peer->q, hierarchy, threads);
    peer->function<Data>("bench_peer_prepare")(other.data());
    other.run = peer->function<LanguageJob>("bench_peer_run");
  }

  std::printf("%s (%s), %u threads\n%-34s %10s %6s %10s %6s %8s\n", q.device().name().c_str(),
              q.device().model().c_str(), threads, "", "Weft, ms", "group", "nvcc, ms", "group", "speed");
  const Data on_host{hierarchy.data(), slots.data(), nullptr};
  compare("recursive range count", Workload::range_count, on_host, sides);
  compare("recursive nearest point", Workload::nearest_point, on_host, sides);
  compare("virtual calls, alike in a group", Workload::uniform_dispatch, on_host, sides);
  compare("virtual calls, random", Workload::divergent_dispatch, on_host, sides);
  compare("small allocations", Workload::allocation, on_host, sides);
}

}  // namespace
}  // namespace bench

int main() try { bench::run(); } catch (const std::exception& problem) {
  std::fprintf(stderr, "bench_language: %s\n", problem.what());
  return 1;
}
