// Results as a table and as JSON. A ratio is a peer's time over Weft's: above 1, Weft is faster.
#pragma once

#include "kernels/harness.hpp"

#include <span>
#include <string>

namespace bench {

void print_heading(const Harness& harness);
void print_row(const Result& result);
/// For each peer, the geometric mean and the least of the ratios, or why it was skipped.
void print_summary(std::span<const Side> sides, std::span<const Result> results);

/// Throws if the file cannot be written.
void write_json(const std::string& path, const Harness& harness, std::span<const Result> results);

}  // namespace bench
