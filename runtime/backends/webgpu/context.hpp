// An open device, and what its streams and programs share.
#pragma once

#include "runtime/backends/webgpu/transfers.hpp"

namespace weft::runtime::webgpu {

/// What Weft makes of an adapter.
struct Profile {
  AdapterFacts facts;
  std::uint32_t subgroup_size = 1;
  bool proves_uniformity = true;
};

class Context {
 public:
  /// `name` is the device's, for messages.
  Context(Adapter& adapter, const Profile& profile, backend::Device& owner, std::string name);

  const Profile& profile() const { return profile_; }
  const Limits& limits() const { return profile_.facts.limits; }
  const std::string& name() const { return name_; }

  /// Calls `work`, and turns a loss of the device into `device_lost`.
  template <class Work> decltype(auto) watching(const Work& work) {
    try {
      return work();
    } catch (const GpuLost& loss) {
      lose(loss.what());
    }
  }
  /// Also holds the lock, which `encoder`, `memory` and `transfers` need.
  template <class Work> decltype(auto) locked(const Work& work) {
    const std::lock_guard lock(mutex_);
    return watching(work);
  }
  [[noreturn]] void lose(std::string_view reason);

  /// Compiles a kernel's shader. Needs no lock.
  Pipeline compile(const image::Kernel& kernel, std::string_view wgsl, std::string_view entry,
                   std::span<const BindingLayout> layout);

  // These take the lock.
  bool has_finished(Submission submission);
  void wait_for(Submission submission);

  /// Calls `work` soon, if the platform can, and ignores what it throws.
  template <class Work> void call_soon(Work work) {
    gpu_->call_soon([work = std::move(work)] {
      try {
        work();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the program's next call meets it too
      }
    });
  }
  /// Sees that the commands so far are submitted, now or soon. Needs the lock.
  void keep_device_busy();

  Encoder& encoder() { return encoder_; }
  Memory& memory() { return memory_; }
  Transfers& transfers() { return transfers_; }

 private:
  const Profile profile_;
  backend::Device& owner_;
  const std::string name_;
  const std::unique_ptr<Gpu> gpu_;

  std::mutex mutex_;
  Encoder encoder_;
  Memory memory_;
  Transfers transfers_;
  bool will_submit_ = false;
};

}  // namespace weft::runtime::webgpu
