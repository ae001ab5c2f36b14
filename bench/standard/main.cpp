// Times <weft/algorithms.hpp> on the default device, beside CUB or TBB.
#include "standard/report.hpp"
#include "standard/workload.hpp"

#include <cstdio>
#include <stdexcept>
#include <string_view>

namespace bench {
namespace {

constexpr const char* usage = R"(usage: bench_standard [options]
  --filter=TEXT  only the workloads whose names contain TEXT
  --json=FILE    also write the results to FILE
  --chart=FILE   also draw those of the largest size in FILE, as SVG
  --quick        one small size and one repetition: a check of results, not a measurement
WEFT_DEVICE picks the device.
)";

constexpr Workload workloads[] = {
    {"reduce", Task::reduce, 4},
    {"reduce, 64-bit", Task::reduce, 8},
    {"scan", Task::scan, 4},
    {"scan, 64-bit", Task::scan, 8},
    {"select", Task::select, 4},
    {"select, 64-bit", Task::select, 8},
    {"histogram", Task::histogram, 4},
    {"histogram, low entropy", Task::histogram, 4, true},
    {"histogram, bytes", Task::histogram, 1},
    {"sort keys", Task::sort_keys, 4},
    {"sort keys, 64-bit", Task::sort_keys, 8},
    {"sort keys, low entropy", Task::sort_keys, 4, true},
    {"sort pairs", Task::sort_pairs, 4},
    {"sort pairs, 64-bit", Task::sort_pairs, 8},
    {"sort pairs, low entropy", Task::sort_pairs, 4, true},
    {"ranges: reduce a transform", Task::squares, 4},
    {"ranges: reduce a zip", Task::dot, 4},
    {"ranges: count_if", Task::count, 4},
    {"ranges: find_if", Task::find, 4},
    {"ranges: all_of", Task::all_of, 4},
    {"ranges: mismatch", Task::mismatch, 4},
    {"ranges: equal", Task::equal, 4},
    {"ranges: iota", Task::iota, 4},
    {"ranges: differences", Task::differences, 4},
};

struct Options {
  std::string filter;
  std::optional<std::string> json, chart;
  bool quick = false, help = false;
};

Options parse_options(std::span<char* const> arguments) {
  Options options;
  for (const std::string_view argument : arguments) {
    const std::string value(argument.substr(argument.find('=') + 1));
    if (argument.starts_with("--filter=")) {
      options.filter = value;
    } else if (argument.starts_with("--json=")) {
      options.json = value;
    } else if (argument.starts_with("--chart=")) {
      options.chart = value;
    } else if (argument == "--quick") {
      options.quick = true;
    } else if (argument == "--help" || argument == "-h") {
      options.help = true;
    } else {
      throw std::invalid_argument("unknown option '" + std::string(argument) + "'; --help lists the options");
    }
  }
  return options;
}

/// As powers of two.
std::vector<int> sizes_for(const weft::device& device) {
  if (device.target() == weft::target::cpu || device.limits().memory_bytes < 32ULL << 30) return {16, 20, 24};
  return {16, 20, 24, 28};
}

void run(const Options& options) {
  const weft::queue q;
  std::vector<Side> sides = {weft_side(q)};
  if (const auto peer = peer_side(q)) sides.push_back(*peer);
  Report report{q.device().name(), q.device().model(), sides.size() == 2 ? sides[1].name : "", {}};
  print_heading(report);
  for (const Workload& workload : workloads) {
    if (std::string_view(workload.name).find(options.filter) == std::string_view::npos) continue;
    for (const int size : options.quick ? std::vector{15} : sizes_for(q.device())) {
      const auto timings = measure(workload, std::size_t{1} << size, sides, options.quick ? 1 : 11);
      report.rows.push_back(
          {workload.name, size, timings[0].seconds, timings.size() == 2 ? std::optional(timings[1]) : std::nullopt});
      print_row(report.rows.back());
    }
  }
  if (report.rows.empty()) throw std::invalid_argument("no workload's name contains '" + options.filter + "'");
  if (options.json) write_json(*options.json, report);
  if (options.chart) write_chart(*options.chart, report);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const bench::Options options = bench::parse_options({argv + 1, argv + argc});
  if (options.help) {
    std::fputs(bench::usage, stdout);
  } else {
    bench::run(options);
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "bench_standard: %s\n", failure.what());
  return 1;
}
