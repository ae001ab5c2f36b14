// A kernel, with a pipeline for each way in which it has been launched.
#pragma once

#include "runtime/backends/common/grid.hpp"
#include "runtime/backends/webgpu/context.hpp"

namespace weft::runtime::webgpu {

/// All that a launch needs once its arguments have gone. A stream reuses one, so that launches allocate nothing.
struct Call {
  Extent groups;
  watchdog::Work work;
  Pipeline pipeline;
  std::vector<std::byte> inputs;
  Reach reach;
  BindingPlan plan;
  image::WgslSettings settings;
  std::vector<BufferRange> ranges;
};

class Launchable : public backend::Program {
 public:
  /// Checks a launch against WebGPU's limits, and compiles what it needs. Must not have the context's lock.
  virtual void prepare_call(const backend::Launch& launch, Call& call) = 0;
  /// Needs the context's lock.
  virtual void encode(Call& call) = 0;
};

class Program final : public Launchable {
 public:
  Program(Context& context, const image::Kernel& kernel, const image::Variant& variant);

  std::uint32_t max_group_threads() const override;
  void prepare(const backend::Launch& launch) override;
  void prepare_call(const backend::Launch& launch, Call& call) override;
  void encode(Call& call) override;

 private:
  Address address_in(const image::WebGpuProgram::Slot& slot, const backend::Launch& launch) const;
  void plan_bindings(const backend::Launch& launch, Call& call) const;
  void choose_settings(const backend::Launch& launch, Call& call) const;
  void write_inputs(const backend::Launch& launch, Call& call) const;
  Pipeline pipeline_for(const image::WgslSettings& settings);
  BufferRange resolve(Span span);

  Context& context_;
  const image::Kernel& kernel_;
  const image::Variant& variant_;
  const image::WebGpuProgram code_;
  const bool reaches_all_;
  Buffer constants_ = Buffer::none;

  std::mutex compiling_;
  std::map<image::WgslSettings, Pipeline> pipelines_;
};

/// Returns the most threads that a group may have.
std::uint32_t max_group_threads(const Limits& limits);

}  // namespace weft::runtime::webgpu
