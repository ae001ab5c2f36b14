#include "runtime/backends/webgpu/context.hpp"

#include "runtime/core/message.hpp"
#include "runtime/os/driver_lifetime.hpp"

namespace weft::runtime::webgpu {

Context::Context(Adapter& adapter, const Profile& profile, backend::Device& owner, std::string name)
    : profile_(profile),
      owner_(owner),
      name_(std::move(name)),
      gpu_(adapter.open(limits())),
      encoder_(*gpu_, profile.facts.has_timestamps),
      memory_(encoder_, limits()),
      transfers_(encoder_, memory_, profile.facts.is_software) {}

void Context::lose(std::string_view reason) { owner_.mark_lost(concat(name_, " is lost: ", reason)); }

Pipeline Context::compile(const image::Kernel& kernel, std::string_view wgsl, std::string_view entry,
                          std::span<const BindingLayout> layout) try {
  const DriverSetup setup;
  return watching([&] { return gpu_->create_pipeline(wgsl, entry, layout); });
} catch (const ShaderRefused& refusal) {
  fail(errc::unsupported, "cannot load kernel ", kernel.name, " on ", name_, ": ", refusal.what());
}

bool Context::has_finished(Submission submission) {
  const auto check = [&] {
    encoder_.submit_through(submission);
    return encoder_.poll() >= submission;
  };
  return locked([&] { return check() || (gpu_->yield(), check()); });
}

void Context::wait_for(Submission submission) {
  locked([&] { encoder_.submit_through(submission); });
  watching([&] { gpu_->wait(submission); });
  locked([&] { encoder_.poll(); });
}

void Context::keep_device_busy() {
  if (encoder_.is_worth_submitting()) encoder_.submit_through(encoder_.latest());
  if (!encoder_.has_unsubmitted() || will_submit_) return;
  call_soon([this] {
    locked([&] {
      will_submit_ = false;
      encoder_.submit_through(encoder_.latest());
    });
  });
  will_submit_ = true;
}

}  // namespace weft::runtime::webgpu
