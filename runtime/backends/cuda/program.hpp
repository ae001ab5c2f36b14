// A kernel's PTX, or a foreign kernel's code, loaded by the driver.
#pragma once

#include "runtime/backends/cuda/context.hpp"
#include "runtime/backends/cuda/specialiser.hpp"

#include <deque>

namespace weft::runtime::cuda {

class Program final : public backend::Program {
 public:
  Program(const Context& context, const image::Kernel& kernel, const image::Variant& variant,
          const backend::Description& device);

  std::uint32_t max_group_threads() const override { return max_group_threads_; }

  void query_occupancy(std::uint32_t dynamic_shared_bytes, occupancy& found) override;
  backend::IfSupported<std::uint32_t> concurrent_groups(std::uint32_t group_threads, std::uint32_t dynamic_shared_bytes,
                                                        std::uint32_t compute_units) override;

  void launch(const backend::Launch& launch, StreamHandle stream);

 private:
  struct Unload {
    void operator()(ModuleHandle module) const { context->try_call(&Driver::unload_module, module); }

    const Context* context;
  };

  /// The kernel's code for launches with some values. If `function` is null, the general code serves them.
  struct Specialised {
    Folding folding;
    std::unique_ptr<OpaqueModule, Unload> module;
    FunctionHandle function = nullptr;
  };

  void prepare_to_specialise(const backend::Description& device);
  Specialised load(const Specialisation& code) const;
  FunctionHandle function_for(const backend::Launch& launch);

  ModuleHandle compile() const;
  void check_parameters() const;
  std::uint32_t attribute(FunctionAttribute which, FunctionHandle function = nullptr) const;
  /// Returns the total shared memory that a launch allocates, and raises the kernel's limit if that is over the
  /// default.
  std::uint32_t allow_shared_memory(std::uint32_t dynamic_bytes);

  const Context& context_;
  const image::Kernel& kernel_;
  const image::Variant& variant_;
  const std::uint32_t max_shared_bytes_;
  const std::unique_ptr<OpaqueModule, Unload> module_;
  FunctionHandle function_ = nullptr;
  std::uint32_t max_group_threads_ = 0;
  std::uint32_t static_shared_bytes_ = 0;
  std::atomic<bool> large_shared_memory_allowed_ = false;

  std::optional<Specialiser> specialiser_;
  std::deque<Specialised> specialised_;
  /// With WEFT_SPECIALISE=now, launches add to `specialised_`, and this guards it.
  std::optional<std::mutex> specialising_now_;
};

}  // namespace weft::runtime::cuda
