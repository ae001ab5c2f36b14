// A kernel in a user's OpenCL C or SPIR-V.
#pragma once

#include "runtime/backends/common/grid.hpp"
#include "runtime/backends/opencl/memory.hpp"

namespace weft::runtime::opencl {

class ForeignProgram final : public backend::Program {
 public:
  ForeignProgram(const Context& context, const Memory& memory, const image::Kernel& kernel,
                 const image::Variant& variant);

  std::uint32_t max_group_threads() const override { return max_group_threads_; }
  std::optional<Extent> fixed_group_size() const override { return fixed_group_size_; }

  void launch(const backend::Launch& launch, cl_command_queue queue);

 private:
  void check_parameters();
  /// Creates a sub-buffer for a pointer argument. Returns null for a null pointer.
  Owned<cl_mem> sub_buffer(const backend::Launch& launch, std::size_t index) const;

  const Context& context_;
  const Memory& memory_;
  const image::Kernel& kernel_;
  std::uint32_t max_group_threads_ = 0;
  std::optional<Extent> fixed_group_size_;
  bool takes_shared_memory_ = false;  ///< true if the kernel has an extra __local parameter at the end

  std::mutex launching_;
  Owned<cl_kernel> handle_;
};

}  // namespace weft::runtime::opencl
