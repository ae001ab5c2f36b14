// A kernel's OpenCL C or SPIR-V, built by the driver.
#pragma once

#include "contract/programs/opencl.hpp"
#include "runtime/backends/opencl/images.hpp"
#include "runtime/backends/opencl/memory.hpp"

namespace weft::runtime::opencl {

class Program final : public backend::Program {
 public:
  Program(const Context& context, const Memory& memory, Images& images, const image::Kernel& kernel,
          const image::Variant& variant);

  std::uint32_t max_group_threads() const override { return max_group_threads_; }

  /// Returns how many bytes of the argument block `launch` expects in its `argument_buffer`: either all or none.
  std::size_t buffered_argument_bytes() const { return buffered_argument_bytes_; }

  void launch(const backend::Launch& launch, cl_command_queue queue, cl_mem argument_buffer);

 private:
  using Parameter = image::OpenClProgram::Parameter;

  void check_parameter_bytes() const;
  /// Returns the kernel object that suits the launch's pointers. The caller must have both locks.
  cl_kernel handle_for(const backend::Launch& launch);
  void set_parameter(cl_kernel handle, cl_uint index, const backend::Launch& launch,
                     const image::DispatchContext& dispatch, cl_mem argument_buffer);
  [[noreturn, gnu::cold]] void refuse(cl_int result, const backend::Launch& launch, cl_command_queue queue) const;

  const Context& context_;
  const Memory& memory_;
  Images& images_;
  const image::Kernel& kernel_;
  const image::Variant& variant_;
  std::vector<Parameter> parameters_;
  Owned<cl_mem> constants_;
  std::uint32_t max_group_threads_ = 0;
  std::size_t buffered_argument_bytes_ = 0;
  std::size_t sampler_count_ = 0;

  /// Serialises launches, since a kernel object holds its arguments from when they are set until it is enqueued.
  std::mutex launching_;
  Owned<cl_kernel> handle_;
  Owned<cl_kernel> by_address_;  ///< built for the first launch with a pointer into unified memory
  std::vector<std::byte> padded_arguments_;
};

}  // namespace weft::runtime::opencl
