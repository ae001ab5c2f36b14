// The last kernels launched on a device, for the error when the device is lost. No driver says which kernel faulted.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <string>
#include <vector>

namespace weft::runtime {

/// A ring of kernel names. It is lock-free because every launch updates it, so concurrent launches may overwrite a
/// name.
class RecentKernels {
 public:
  static constexpr std::size_t max_names = 8;

  /// Records a launch. `name` must never be destroyed.
  void add(const std::string& name) {
    const std::size_t newest = newest_.load(std::memory_order_relaxed);
    if (names_[newest % names_.size()].load(std::memory_order_relaxed) == &name) return;
    names_[(newest + 1) % names_.size()].store(&name, std::memory_order_release);
    newest_.store(newest + 1, std::memory_order_relaxed);
  }

  /// Returns a sentence that lists the kernels, to append to an error message. Empty if nothing was launched.
  std::string describe() const {
    constexpr std::size_t max_characters = 400;
    const std::size_t newest = newest_.load(std::memory_order_relaxed);
    std::vector<const std::string*> listed;
    std::string text;
    for (std::size_t age = 0; age < names_.size() && listed.size() < max_names; ++age) {
      const std::string* const name = names_[(newest - age) % names_.size()].load(std::memory_order_acquire);
      if (name == nullptr || std::ranges::count(listed, name) != 0) continue;
      text += listed.empty() ? ". The last kernels launched on it, newest first: " : "; ";
      text += name->size() <= max_characters ? *name : name->substr(0, max_characters) + "...";
      listed.push_back(name);
    }
    return text;
  }

 private:
  std::array<std::atomic<const std::string*>, 64> names_ = {};
  std::atomic<std::size_t> newest_ = 0;
};

}  // namespace weft::runtime
