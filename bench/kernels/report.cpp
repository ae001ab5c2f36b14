#include "kernels/report.hpp"

#include "statistics.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <system_error>

namespace bench {
namespace {

double weft_seconds(const Result& result) { return result.timings.front()->seconds; }
double rate(const Result& result) { return result.work.amount / weft_seconds(result); }
double ratio(const Result& result, std::size_t side) { return result.timings[side]->seconds / weft_seconds(result); }

std::vector<double> ratios(std::span<const Result> results, std::size_t side) {
  std::vector<double> all;
  for (const Result& result : results)
    if (result.timings[side]) all.push_back(ratio(result, side));
  return all;
}

void write_kernel(std::ostream& out, std::span<const Side> sides, const Result& result) {
  out << "{\"name\": " << std::quoted(result.kernel) << ", \"rate\": " << rate(result)
      << ", \"unit\": " << std::quoted(result.work.unit) << ", \"seconds\": {";
  for (std::size_t side = 0; side < sides.size(); ++side)
    if (result.timings[side])
      out << (side == 0 ? "" : ", ") << std::quoted(sides[side].name) << ": " << result.timings[side]->seconds;
  out << "}}";
}

void write_peer(std::ostream& out, std::span<const Side> sides, std::size_t side, std::span<const Result> results) {
  out << "{\"name\": " << std::quoted(sides[side].name);
  if (const std::vector<double> all = ratios(results, side); !all.empty()) {
    out << ", \"geometric_mean\": " << geometric_mean(all) << ", \"minimum\": " << std::ranges::min(all) << "}";
  } else {
    out << ", \"skipped\": " << std::quoted(sides[side].why_skipped) << "}";
  }
}

}  // namespace

void print_heading(const Harness& harness) {
  const weft::device device = harness.q.device();
  std::printf("%s (%s), median of %d; a ratio above 1 means that Weft is faster\n", device.name().c_str(),
              device.model().c_str(), harness.repetitions());
  std::printf("%-14s %9s %10s %-10s", "kernel", "weft ms", "rate", "");
  for (const Side& peer : harness.sides.subspan(1)) std::printf(" %6s ms %6s", peer.name.c_str(), "ratio");
  std::printf("\n");
  std::fflush(stdout);
}

void print_row(const Result& result) {
  std::printf("%-14s %9.3f %10.2f %-10s", result.kernel.c_str(), 1e3 * weft_seconds(result), rate(result),
              result.work.unit);
  std::string ways;
  for (std::size_t side = 1; side < result.timings.size(); ++side) {
    if (const std::optional<Timing>& timing = result.timings[side]) {
      std::printf(" %9.3f %6.3f", 1e3 * timing->seconds, ratio(result, side));
      if (!timing->way.empty()) ways += "  [" + timing->way + "]";
    } else {
      std::printf(" %9s %6s", "skipped", "-");
    }
  }
  std::puts(ways.c_str());
  std::fflush(stdout);
}

void print_summary(std::span<const Side> sides, std::span<const Result> results) {
  for (std::size_t side = 1; side < sides.size(); ++side) {
    const std::vector<double> all = ratios(results, side);
    if (all.empty()) {
      std::printf("%s skipped: %s\n", sides[side].name.c_str(), sides[side].why_skipped.c_str());
      continue;
    }
    const double least = std::ranges::min(all);
    const auto is_least = [&](const Result& result) { return result.timings[side] && ratio(result, side) == least; };
    std::printf("against %s: geometric mean %.3f, minimum %.3f (%s)\n", sides[side].name.c_str(), geometric_mean(all),
                least, std::ranges::find_if(results, is_least)->kernel.c_str());
    std::vector<double> computing;
    for (const Result& result : results)
      if (result.is_compute_bound && result.timings[side]) computing.push_back(ratio(result, side));
    if (!computing.empty()) std::printf("  on the compute kernels alone: %.3f\n", geometric_mean(computing));
  }
}

void write_json(const std::string& path, const Harness& harness, std::span<const Result> results) {
  const weft::device device = harness.q.device();
  std::ofstream out(path);
  out << "{\n  \"device\": " << std::quoted(device.name()) << ",\n  \"model\": " << std::quoted(device.model())
      << ",\n  \"repetitions\": " << harness.repetitions() << ",\n  \"kernels\": [";
  for (const Result& result : results) {
    out << (&result == &results.front() ? "\n    " : ",\n    ");
    write_kernel(out, harness.sides, result);
  }
  out << "\n  ],\n  \"peers\": [";
  for (std::size_t side = 1; side < harness.sides.size(); ++side) {
    out << (side == 1 ? "\n    " : ",\n    ");
    write_peer(out, harness.sides, side, results);
  }
  out << "\n  ]\n}\n";
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace bench
