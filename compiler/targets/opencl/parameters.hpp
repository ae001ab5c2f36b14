// The parameters of an OpenCL kernel, which its source and its SPIR-V have in common.
#pragma once

#include "compiler/emit/c_family/usage.hpp"
#include "contract/programs/opencl.hpp"

namespace weft::compiler {

struct KernelParameter {
  using Kind = image::OpenClProgram::Parameter::Kind;

  Kind kind;
  std::uint32_t offset = 0;
  Value* object = nullptr;     ///< the object that it passes; null for the table of ranges and for textures
  std::uint64_t bytes = 0;     ///< the size of an object that is passed by value
  bool is_written = false;     ///< whether the kernel writes to the buffer
  bool is_restricted = false;  ///< whether no thread changes what the kernel reads from the buffer
};

/// Lists the parameters of a structured kernel. Shared variables of a fixed size need none.
SmallVector<KernelParameter> kernel_parameters(Module& module);

/// Returns the parameter that passes the image or the sampler of a texture access.
const KernelParameter& image_of(const CallInst& access, ArrayRef<KernelParameter> parameters);
const KernelParameter& sampler_of(const CallInst& access, ArrayRef<KernelParameter> parameters);

}  // namespace weft::compiler
