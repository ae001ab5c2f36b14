#include "standard/report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

void save(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

std::string as_xml(const std::string& text) {
  return std::regex_replace(std::regex_replace(text, std::regex("&"), "&amp;"), std::regex("<"), "&lt;");
}

}  // namespace

void print_heading(const Report& report) {
  std::printf("%s (%s)\n%-32s %5s %12s %12s %6s\n", report.device.c_str(), report.model.c_str(), "", "items",
              "Weft, us", report.peer.empty() ? "" : (report.peer + ", us").c_str(),
              report.peer.empty() ? "" : "speed");
}

void print_row(const Row& row) {
  std::printf("%-32s  2^%-2d %12.1f", row.workload.c_str(), row.log_count, row.seconds * 1e6);
  if (row.peer)
    std::printf(" %12.1f %6.2f  [%s]", row.peer->seconds * 1e6, row.peer->seconds / row.seconds, row.peer->way.c_str());
  std::puts("");
  std::fflush(stdout);
}

void write_json(const std::string& path, const Report& report) {
  nlohmann::ordered_json all = {{"device", report.device}, {"model", report.model}, {"peer", report.peer}};
  for (const Row& row : report.rows) {
    auto& entry = all["results"].emplace_back();
    entry = {{"workload", row.workload}, {"items", std::size_t{1} << row.log_count}, {"seconds", row.seconds}};
    if (row.peer) entry.update({{"peer_seconds", row.peer->seconds}, {"peer_way", row.peer->way}});
  }
  save(path, all.dump(2) + "\n");
}

void write_chart(const std::string& path, const Report& report) {
  const int largest = std::ranges::max(report.rows, {}, &Row::log_count).log_count;
  std::vector<std::pair<std::string, double>> bars;
  double top = 1;
  for (const Row& row : report.rows)
    if (row.log_count == largest && row.peer)
      top = std::max(top, bars.emplace_back(row.workload, row.peer->seconds / row.seconds).second);
  if (bars.empty()) throw std::runtime_error("a chart needs a peer");

  constexpr double left = 220, width = 420, pitch = 22, first = 56;
  const double bottom = first + pitch * bars.size(), level = left + width / top;
  std::ostringstream svg;
  svg << std::fixed << std::setprecision(2)
      << "<svg xmlns='http://www.w3.org/2000/svg' font-family='sans-serif' font-size='13' width='700' height='"
      << bottom + 10 << "'>\n<rect width='100%' height='100%' fill='white'/>\n<text x='10' y='22' font-weight='bold'>"
      << "Weft's speed against " << report.peer << " on 2^" << largest << " items: " << as_xml(report.model) << " as "
      << as_xml(report.device) << "</text>\n";
  for (double y = first; const auto& [name, speed] : bars) {
    const double length = width * speed / top;
    svg << "<text x='" << left - 8 << "' y='" << y + 13 << "' text-anchor='end'>" << name << "</text><rect x='" << left
        << "' y='" << y << "' width='" << length << "' height='17' fill='#3b6ea8'/><text x='"
        << std::max(left + length, level) + 6 << "' y='" << y + 13 << "'>" << speed << "</text>\n";
    y += pitch;
  }
  svg << "<path d='M" << level << " " << first - 6 << "V" << bottom << "' stroke='#d9730d' stroke-width='2'/><text x='"
      << level << "' y='" << first - 10 << "' text-anchor='middle'>" << report.peer << "</text>\n</svg>\n";
  save(path, svg.str());
}

}  // namespace bench
