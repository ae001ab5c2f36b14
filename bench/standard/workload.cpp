#include "standard/workload.hpp"

#include "device_ordinal.hpp"
#include "standard/data.hpp"
#include "statistics.hpp"

#include <chrono>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

template <class T>
std::vector<Timing> measure_as(const Workload& workload, std::size_t count, std::span<const Side> sides, int rounds) {
  const bool is_cpu = sides[0].q.device().target() == weft::target::cpu;
  const bool sorts = workload.task == Task::sort_keys || workload.task == Task::sort_pairs;
  // Enough calls to hide the cost of the one wait. A sort needs a fresh copy for each.
  const std::size_t copies = rounds == 1 ? 1 : std::clamp<std::size_t>((is_cpu ? 1 << 22 : 1 << 28) / count, 1, 64);
  const std::size_t calls = sorts || is_cpu || rounds == 1 ? copies : std::max<std::size_t>(copies, 8);

  std::vector<Data<T>> data;
  const auto time = [&](std::size_t s, int way) {
    if (sorts) data[s].fill();
    // The other side's threads spin for a while.
    if (is_cpu) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t call = 0; call < calls; ++call) sides[s].submit(data[s].job(call % copies, way));
    sides[s].wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  };

  std::vector<int> best;
  std::vector<Timing> timings;
  for (const Side& side : sides) {
    Data<T>& mine = data.emplace_back(side.q, workload, count, copies);
    const std::vector<std::string> ways = side.ways(mine.job(0, 0));
    if (ways.empty()) break;
    for (int way = 0; const std::string& name : ways) {
      mine.fill();
      Job job = mine.job(0, way++);
      job.device = device_ordinal(side.q.device());
      job.is_warm_up = true;
      side.submit(job);
      side.wait();
      if (!mine.is_right())
        throw std::runtime_error(side.name + " " + name + " gave a wrong result for " + workload.name);
    }
    best.push_back(fastest_way(ways.size(), rounds, std::bind_front(time, best.size())));
    timings.push_back({0, ways[best.back()]});
  }

  std::vector<std::vector<double>> times(best.size());
  for (int round = 0; round < rounds; ++round)
    for (std::size_t s = 0; s < best.size(); ++s) times[s].push_back(time(s, best[s]));
  for (std::size_t s = 0; s < best.size(); ++s) timings[s].seconds = median(times[s]);
  return timings;
}

}  // namespace

std::vector<Timing> measure(const Workload& workload, std::size_t count, std::span<const Side> sides, int rounds) {
  switch (workload.item_bytes) {
    case 1: return measure_as<std::uint8_t>(workload, count, sides, rounds);
    case 4: return measure_as<std::uint32_t>(workload, count, sides, rounds);
    default: return measure_as<std::uint64_t>(workload, count, sides, rounds);
  }
}

}  // namespace bench
