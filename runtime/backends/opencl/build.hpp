// From OpenCL C or SPIR-V to a kernel object, by way of the disk cache.
#pragma once

#include "contract/programs/opencl.hpp"
#include "runtime/backends/opencl/context.hpp"

namespace weft::runtime::opencl {

/// Returns the build options, with the macros that contract/programs/opencl.hpp promises to generated source.
std::string build_options(const Properties& properties, std::uint32_t subgroup_size);

/// Builds the source and returns its `image::entry_symbol` kernel. An error includes `name` and the driver's log.
Owned<cl_kernel> build_kernel(const Context& context, std::string_view name, const std::string& source,
                              const std::string& options);

/// Builds the program's SPIR-V if the driver takes it, and otherwise its source.
Owned<cl_kernel> build_kernel(const Context& context, std::string_view name, const image::OpenClProgram& program,
                              const image::Variant& variant);

/// Builds a program. An error includes `name` and the driver's log.
void build_or_throw(const Context& context, cl_program program, std::string_view name, const std::string& options);

/// Returns the maximum threads per group for the kernel.
std::uint32_t query_max_group_threads(const Context& context, cl_kernel kernel);

}  // namespace weft::runtime::opencl
