// A kernel's code object, loaded by HIP.
#pragma once

#include "runtime/backends/common/cuda_style/context.hpp"
#include "runtime/backends/common/grid.hpp"
#include "runtime/backends/rocm/driver.hpp"

namespace weft::runtime::rocm {

using Context = cuda_style::Context<Driver>;

class Program final : public backend::Program {
 public:
  Program(const Context& context, const image::Kernel& kernel, const image::Variant& variant,
          const std::atomic<bool>& has_fine_grained_memory);

  std::uint32_t max_group_threads() const override { return max_group_threads_; }

  void query_occupancy(std::uint32_t dynamic_shared_bytes, occupancy& found) override;
  backend::IfSupported<std::uint32_t> concurrent_groups(std::uint32_t group_threads, std::uint32_t dynamic_shared_bytes,
                                                        std::uint32_t compute_units) override;

  void launch(const backend::Launch& launch, StreamHandle stream) const;

 private:
  struct Unload {
    void operator()(ModuleHandle module) const { context->try_call(&Driver::unload_module, module); }

    const Context* context;
  };

  void dispatch(const Extent& groups, const backend::Launch& launch, StreamHandle stream, void** parameters) const;
  ModuleHandle load() const;
  void check_loading(Result result) const;

  const Context& context_;
  const image::Kernel& kernel_;
  const image::Variant& variant_;
  const std::atomic<bool>& has_fine_grained_memory_;
  const std::unique_ptr<OpaqueModule, Unload> module_;
  FunctionHandle function_ = nullptr;
  std::uint32_t max_group_threads_ = 0;
};

}  // namespace weft::runtime::rocm
