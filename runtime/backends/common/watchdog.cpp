#include "runtime/backends/common/watchdog.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::runtime::watchdog {
namespace {

/// The bandwidth of the slowest path that a copy may take.
constexpr double bytes_per_second = 1e9;
/// A submission that runs this long shows that the estimates are out of date.
constexpr Seconds overrun = 4 * budget;

}  // namespace

Signature signature_of(const backend::Launch& launch) {
  Signature hash = address_of(launch.program);
  const auto mix = [&](std::uint32_t number) { hash = (hash ^ std::bit_width(number)) * 0x9e37'79b9'7f4a'7c15; };
  for (int axis = 0; axis < 3; ++axis) {
    mix(launch.groups[axis]);
    mix(launch.group_size[axis]);
  }
  for (std::size_t at = 0; at < launch.argument_bytes; at += sizeof(std::uint32_t)) {
    std::uint32_t word = 0;
    const std::byte* const start = static_cast<const std::byte*>(launch.arguments) + at;
    at + sizeof word <= launch.argument_bytes ? std::memcpy(&word, start, sizeof word)
                                              : std::memcpy(&word, start, launch.argument_bytes - at);
    mix(word);
  }
  return std::rotl(hash, 32) | Signature{1} << 63;
}

Work Work::of_transfer(std::size_t bytes) { return {Seconds(static_cast<double>(bytes) / bytes_per_second)}; }

void Load::add(const Work& work) {
  time += work.time;
  untimed = commands == 0 ? work.untimed : 0;
  commands += work.commands;
}

Work TimeEstimator::estimate(const Work& work) const {
  if (work.untimed == 0) return work;
  const Set& set = timed_[work.untimed % timed_.size()];
  const Timed* const known = std::ranges::find(set.data(), set.data() + set.size(), work.untimed, &Timed::signature);
  return known != set.data() + set.size() && known->is_trusted ? Work{known->time} : work;
}

void TimeEstimator::learn(const Load& load, Seconds measured) {
  if (load.untimed != 0) {
    Set& set = timed_[load.untimed % timed_.size()];
    Timed* const replaced = std::ranges::find(set.data(), &set.back(), load.untimed, &Timed::signature);
    // A first launch may be slow because the driver compiles or the GPU wakes up.
    const bool is_trusted = replaced->signature == load.untimed || measured <= budget / max_commands;
    std::rotate(set.data(), replaced, replaced + 1);
    set.front() = {load.untimed, measured, is_trusted};
  } else if (load.commands > 1 && measured > overrun) {
    timed_ = {};
  }
}

}  // namespace weft::runtime::watchdog
