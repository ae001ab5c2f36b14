// From OpenCL C to a kernel object, by way of the disk cache.
#pragma once

#include "runtime/backends/opencl/context.hpp"

namespace weft::runtime::opencl {

/// What contract/programs/opencl.hpp promises a source.
std::string build_options(const Properties& properties, std::uint32_t subgroup_size);

/// The source's `image::entry_symbol`. An error has `name` and the driver's log.
Owned<cl_kernel> build_kernel(const Context& context, std::string_view name, const std::string& source,
                              const std::string& options);

/// Throws with `name` and the driver's log.
void build_or_throw(const Context& context, cl_program program, std::string_view name, const std::string& options);

/// The most threads that a group of the kernel may have.
std::uint32_t query_max_group_threads(const Context& context, cl_kernel kernel);

}  // namespace weft::runtime::opencl
