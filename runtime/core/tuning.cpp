#include "runtime/core/tuning.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/core/trials.hpp"
#include "runtime/launch/launch_checks.hpp"
#include "runtime/os/disk_cache.hpp"
#include "runtime/textures/texture_checks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

namespace weft::runtime {
namespace {

using detail::abi::candidate;
using Basis = tuning_choice::basis;

bool enabled_by_environment() {
  const char* const setting = std::getenv("WEFT_TUNING");
  const std::string_view value = setting == nullptr ? "" : setting;
  if (!value.empty() && value != "0" && value != "1")
    fail(errc::invalid_argument, "WEFT_TUNING is '", value, "'; it may be 0 or 1");
  return value != "0";
}

struct State {
  std::mutex mutex;
  std::optional<bool> enabled;
  std::map<std::pair<const Device*, std::string>, std::size_t> winners;
};

template <class T> void append_bytes(std::string& text, const T& value) {
  text.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Returns a key that is equal for calls that share a winner. It covers each candidate's code and group size, and the
/// magnitudes of its shared memory and of the problem sizes.
std::string class_of(std::span<const candidate> candidates, std::span<const std::size_t> sizes) {
  std::string key;
  append_bytes(key, candidates.size());
  for (const candidate& each : candidates) {
    append_bytes(key, image::checksum_at(each.code->image));
    append_bytes(key, each.shape.group_size);
    append_bytes(key, std::bit_width(each.shape.shared_bytes));
  }
  for (const std::size_t size : sizes) append_bytes(key, size == 0 ? 0 : std::bit_width(size - 1) + 1);
  return key;
}

class Tuner {
 public:
  Tuner(Queue& queue, std::span<const candidate> candidates) : queue_(queue), candidates_(candidates) {}

  /// Returns the candidate's loaded kernel, or null if the device cannot run the launch.
  const LoadedKernel* fit(std::size_t index) {
    const candidate& launch = candidates_[index];
    try {
      return &queue_.check_launch(*launch.code, launch.shape, launch.arguments);
    } catch (const error& problem) {
      if (problem.code() != errc::invalid_argument && problem.code() != errc::unsupported) throw;
      if (!first_problem_) first_problem_ = problem;
      return nullptr;
    }
  }

  std::size_t first_that_fits() {
    for (std::size_t index = 0; index < candidates_.size(); ++index)
      if (fit(index) != nullptr) return index;
    fail(first_problem_->code(), "weft::launch_fastest: no candidate fits; the first fails because ",
         first_problem_->what());
  }

  /// Times the candidates and returns the fastest. Returns nothing if they cannot be timed safely, or if all fail.
  std::optional<std::size_t> time() {
    std::vector<std::size_t> fitting;
    for (std::size_t index = 0; index < candidates_.size(); ++index) {
      const LoadedKernel* const loaded = fit(index);
      if (loaded == nullptr) continue;
      // An empty launch's time means nothing, and a stored pointer or a texture would lead to the caller's data instead
      // of the copies.
      if (is_empty(candidates_[index].shape) || loaded->variant.follows_stored_pointers ||
          stores_in_texture_units(*loaded, static_cast<const std::byte*>(candidates_[index].arguments)))
        return std::nullopt;
      fitting.push_back(index);
    }
    if (fitting.size() < 2) return std::nullopt;

    Trials trials(queue_);
    std::optional<std::size_t> winner;
    double best = INFINITY;
    for (const std::size_t index : fitting) {
      try {
        if (const double seconds = trials.seconds(candidates_[index], best); seconds < best) {
          best = seconds;
          winner = index;
        }
      } catch (const error& problem) {
        if (problem.code() == errc::device_lost) throw;
        if (problem.code() == errc::out_of_memory) return std::nullopt;
      }
    }
    return winner;
  }

 private:
  Queue& queue_;
  std::span<const candidate> candidates_;
  std::optional<error> first_problem_;
};

std::optional<std::size_t> stored_winner(const DiskCache::Key& key, std::size_t count) {
  const std::optional<std::string> stored = DiskCache().load(key);
  for (std::size_t index = 0; stored && index < count; ++index)
    if (*stored == std::to_string(index)) return index;
  return std::nullopt;
}

tuning_choice choose(Queue& queue, std::span<const candidate> candidates, std::span<const std::size_t> sizes) {
  Tuner tuner(queue, candidates);
  const Device& device = queue.device();
  const std::pair call(&device, class_of(candidates, sizes));
  auto& state = leaked<State>();
  std::unique_lock lock(state.mutex);
  if (!state.enabled) state.enabled = enabled_by_environment();
  // Times on the check device say nothing about speed.
  const bool tunes = *state.enabled && device.info().target != target::check;
  std::optional<std::size_t> winner;
  if (const auto known = state.winners.find(call); known != state.winners.end()) winner = known->second;
  lock.unlock();
  if (!tunes) return {tuner.first_that_fits(), Basis::first_that_fits};

  Basis basis = Basis::remembered;
  if (!winner) {
    const std::string identity = device.identity();
    const DiskCache::Key key = {"tuning", identity, call.second};
    winner = stored_winner(key, candidates.size());
    // A launch that is recorded into a graph cannot be timed, since its input does not exist yet.
    if (!winner && queue.recording() == nullptr) {
      winner = tuner.time();
      basis = Basis::timed;
      if (winner) DiskCache().store(key, std::to_string(*winner));
    }
    lock.lock();
    if (winner) state.winners.insert({call, *winner});
    lock.unlock();
  }
  // Another size with the same key may exceed one of the winner's limits.
  if (winner && tuner.fit(*winner) != nullptr) return {*winner, basis};
  return {tuner.first_that_fits(), Basis::first_that_fits};
}

}  // namespace

tuning_choice launch_fastest(Queue& queue, std::span<const candidate> candidates, std::span<const std::size_t> sizes) {
  const tuning_choice choice = choose(queue, candidates, sizes);
  const candidate& chosen = candidates[choice.index];
  queue.launch(*chosen.code, chosen.shape, chosen.arguments);
  return choice;
}

void set_tuning(bool enabled) {
  auto& state = leaked<State>();
  const std::lock_guard lock(state.mutex);
  state.enabled = enabled;
}

}  // namespace weft::runtime
