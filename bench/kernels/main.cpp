// Times standard kernels on the default device, beside the same source built by other compilers.
#include "kernels/harness.hpp"
#include "kernels/report.hpp"
#include "kernels/side.hpp"
#include "kernels/workloads.hpp"

#include <cstdio>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bench {
namespace {

constexpr const char* usage = R"(usage: bench_kernels [options]
  --filter=TEXT  only the kernels whose names contain TEXT
  --json=FILE    also write the results to FILE
  --quick        tiny sizes and one repetition: a check of results, not a measurement
WEFT_DEVICE picks the device.
)";

struct Options {
  std::string filter;
  std::optional<std::string> json;
  bool quick = false;
  bool help = false;
};

Options parse_options(std::span<char* const> arguments) {
  Options options;
  for (const std::string_view argument : arguments) {
    const std::string value(argument.substr(argument.find('=') + 1));
    if (argument.starts_with("--filter=")) {
      options.filter = value;
    } else if (argument.starts_with("--json=")) {
      if (value.empty()) throw std::invalid_argument("--json needs a file name");
      options.json = value;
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

std::vector<Workload> select_workloads(const std::string& filter) {
  std::vector<Workload> selected;
  std::string names;
  for (const std::vector<Workload>& family : {memory_workloads(), compute_workloads()}) {
    for (const Workload& workload : family) {
      if (std::string_view(workload.kernel).find(filter) != std::string_view::npos) selected.push_back(workload);
      names.append(" ").append(workload.kernel);
    }
  }
  if (selected.empty()) throw std::invalid_argument("no kernel's name contains '" + filter + "'; they are" + names);
  return selected;
}

void run(const Options& options) {
  const std::vector<Workload> workloads = select_workloads(options.filter);
  const weft::queue q;
  const std::vector<Side> own_sides = sides_for(q);
  // The twin has buffers of its own, so it cannot take turns with the other sides, and runs each workload after them.
  const std::optional<weft::device> twin = vulkan_twin_of(q.device());
  std::vector<Side> sides = own_sides;
  if (twin) sides.push_back({"vulkan", {{}}});
  const Harness harness{.q = q, .sides = sides, .kernel = {}, .quick = options.quick};

  print_heading(harness);
  std::vector<Result> results;
  for (const Workload& workload : workloads) {
    Result& result = results.emplace_back(workload.run({q, own_sides, workload.kernel, options.quick}));
    result.is_compute_bound = workload.is_compute_bound;
    if (twin) {
      const weft::queue other(*twin);
      result.timings.push_back(workload.run({other, sides_for(other), workload.kernel, options.quick}).timings.front());
    }
    print_row(result);
  }
  print_summary(sides, results);
  if (options.json) write_json(*options.json, harness, results);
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
  std::fprintf(stderr, "bench_kernels: %s\n", failure.what());
  return 1;
}
