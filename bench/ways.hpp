// A peer can usually be called in several ways. Weft is compared with whichever is fastest for the job at hand.
#pragma once

#include "statistics.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace bench {

/// `name_of(way)` gives null past the last way.
template <class NameOf> std::vector<std::string> names_of_ways(const NameOf& name_of) {
  std::vector<std::string> names;
  while (const char* const name = name_of(static_cast<int>(names.size()))) names.emplace_back(name);
  return names;
}

/// The way whose median `time(way)` is least. These timings only choose, since the least of several is biased low.
template <class Time> int fastest_way(std::size_t ways, int rounds, const Time& time) {
  if (ways == 1) return 0;
  std::vector<std::vector<double>> times(ways);
  for (int round = 0; round < std::min(rounds, 5); ++round)
    for (std::size_t way = 0; way < ways; ++way) times[way].push_back(time(static_cast<int>(way)));
  return static_cast<int>(std::ranges::min_element(times, {}, median) - times.begin());
}

/// A side's median, and how it was called.
struct Timing {
  double seconds;
  std::string way;
};

}  // namespace bench
