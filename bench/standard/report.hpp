// The results as a table, as JSON and as a chart.
#pragma once

#include "ways.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace bench {

struct Row {
  std::string workload;
  int log_count;
  double seconds;
  std::optional<Timing> peer;
};

struct Report {
  std::string device, model, peer;
  std::vector<Row> rows;
};

void print_heading(const Report& report);
void print_row(const Row& row);
void write_json(const std::string& path, const Report& report);
/// An SVG of the rows that have a peer, at the largest size.
void write_chart(const std::string& path, const Report& report);

}  // namespace bench
