// Checks one kernel on every side, then times the sides in turn.
#pragma once

#include "kernels/output_check.hpp"
#include "kernels/side.hpp"
#include "ways.hpp"

#include <weft/weft.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bench {

/// What one launch does, in the numerator of `unit`.
struct Work {
  double amount;
  const char* unit;
};

inline Work bytes_moved(double bytes) { return {1e-9 * bytes, "GB/s"}; }
inline Work float_operations(double count) { return {1e-9 * count, "GFLOP/s"}; }

struct Result {
  std::string kernel;
  Work work;
  std::vector<std::optional<Timing>> timings;  ///< each side's; none if it is skipped
  bool is_compute_bound = false;
};

/// A problem's size for each kind of run.
struct Sizes {
  std::uint32_t quick;  ///< enough to check results
  std::uint32_t cpu;    ///< about ten milliseconds on two cores
  std::uint32_t gpu;    ///< fills a large GPU and overflows its cache
};

struct Harness {
  std::uint32_t pick(const Sizes& sizes) const;
  int repetitions() const { return quick ? 1 : 21; }

  /// The kernel must not read its output, as it runs many times. Throws if a side's result is wrong.
  template <class T>
  Result measure(const Launch& launch, const Work& work, weft::buffer<T>& output, const Reference& reference) const {
    return measure(launch, work, OutputCheck(Output(q, output), reference));
  }
  Result measure(const Launch& launch, const Work& work, const OutputCheck& check) const;

  weft::queue q;
  std::span<const Side> sides;
  std::string kernel;
  bool quick;
};

}  // namespace bench
