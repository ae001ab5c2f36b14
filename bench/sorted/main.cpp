// Times the algorithms on sorted ranges and keys on the default device, beside Thrust and CUB or TBB.
#include "peer_library.hpp"
#include "sorted/data.hpp"
#include "sorted/weft_side.hpp"
#include "standard/report.hpp"

#include <chrono>
#include <string_view>
#include <thread>

namespace bench::sorted {
namespace {

constexpr const char* usage = R"(usage: bench_sorted [TEXT]
Runs the workloads whose names contain TEXT. WEFT_DEVICE picks the device.
)";

constexpr Workload workloads[] = {
    {"lower_bound", Task::lower_bound, -1},
    {"lower_bound, sorted needles", Task::lower_bound, -1, true},
    {"lower_bound, among 1000", Task::lower_bound, 1000},
    {"merge", Task::merge},
    {"merge_by_key", Task::merge_by_key},
    {"set_union", Task::set_union},
    {"set_intersection", Task::set_intersection},
    {"set_difference", Task::set_difference},
    {"set_symmetric_difference", Task::set_symmetric_difference},
    {"inclusive_scan_by_key, 100", Task::inclusive_scan_by_key, 100},
    {"exclusive_scan_by_key, 4", Task::exclusive_scan_by_key, 4},
    {"inclusive_scan_by_key, 8 runs", Task::inclusive_scan_by_key, -8},
    {"segmented_sort, 8", Task::segmented_sort, 8},
    {"segmented_sort, 200", Task::segmented_sort, 200},
    {"segmented_sort, 3000", Task::segmented_sort, 3000},
    {"segmented_sort, 50000", Task::segmented_sort, 50'000},
    {"segmented_sort, 8 segments", Task::segmented_sort, -8},
    {"segmented_sort_by_key, 200", Task::segmented_sort_by_key, 200},
    {"argsort", Task::argsort},
    {"top_k, 100", Task::top_k, 100},
    {"top_k, a hundredth", Task::top_k, -100},
};

constexpr int rounds = 7;

/// Times both sides in turn. It throws unless every way of the peer gives exactly Weft's result.
Row measure(const weft::queue& q, const PeerLibrary& peer, const Workload& workload, int log_count) {
  const bool is_cpu = q.device().target() == weft::target::cpu;
  const std::size_t count = std::size_t{1} << log_count;
  const std::size_t copies = std::clamp<std::size_t>((is_cpu ? 1 << 22 : 1 << 26) / count, 1, 32);
  Data ours(q, workload, count, copies), theirs(peer.q, workload, count, copies);
  const auto submit_to_peer = peer.function<Job>("bench_peer_submit");
  const auto wait_for_peer = peer.function<>("bench_peer_wait");

  ours.fill();
  submit_to_weft(q, ours.job(0, 0));
  const std::uint64_t digest = ours.digest();
  const std::vector<std::string> ways = peer.ways<Job>()(theirs.job(0, 0));
  for (int way = 0; const std::string& name : ways) {
    theirs.fill();
    submit_to_peer(theirs.job(0, way++, true));
    wait_for_peer();
    if (theirs.digest() != digest) throw std::runtime_error("Weft and " + name + " disagree on " + workload.name);
  }

  const auto time = [&](Data& data, int way, const auto& submit, const auto& wait) {
    if (data.sorts_in_place()) data.fill();
    // The other side's threads spin for a while.
    if (is_cpu) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t copy = 0; copy < copies; ++copy) submit(data.job(copy, way));
    wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / copies;
  };
  const auto time_peer = [&](int way) { return time(theirs, way, submit_to_peer, wait_for_peer); };
  const int best = fastest_way(ways.size(), 3, time_peer);
  std::vector<double> our_times, their_times;
  for (int round = 0; round < rounds; ++round) {
    our_times.push_back(time(ours, 0, std::bind_front(submit_to_weft, q), [&] { q.wait(); }));
    their_times.push_back(time_peer(best));
  }
  return {workload.name, log_count, median(our_times), Timing{median(their_times), ways[best]}};
}

void run(std::string_view filter) {
  const weft::queue q;
  const std::optional<PeerLibrary> peer = PeerLibrary::open(q, "TBB_sorted", "CUB_sorted");
  if (!peer) throw std::runtime_error("the results cannot be checked without a peer");
  const bool is_cpu = q.device().target() == weft::target::cpu;
  const int largest = is_cpu || q.device().limits().memory_bytes < 32ULL << 30 ? 24 : 28;
  print_heading({q.device().name(), q.device().model(), is_cpu ? "TBB" : "CUB", {}});
  for (const Workload& workload : workloads)
    if (std::string_view(workload.name).find(filter) != std::string_view::npos)
      for (int log_count = 16; log_count <= largest; log_count += 4) print_row(measure(q, *peer, workload, log_count));
}

}  // namespace
}  // namespace bench::sorted

int main(int argc, char** argv) try {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::fputs(bench::sorted::usage, stdout);
  } else {
    bench::sorted::run(argc == 2 ? argv[1] : "");
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "bench_sorted: %s\n", failure.what());
  return 1;
}
