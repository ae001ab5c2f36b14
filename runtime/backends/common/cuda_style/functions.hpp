// What the kernels of CUDA and HIP have in common.
#pragma once

#include "runtime/backends/common/cuda_style/context.hpp"
#include "runtime/backends/common/foreign_arguments.hpp"

namespace weft::runtime::cuda_style {

inline const char* entry_of(const image::Variant& variant) {
  return variant.foreign_entry.empty() ? image::entry_symbol : variant.foreign_entry.c_str();
}

/// Throws if an ELF file or fat binary is truncated. The driver is given no size, so it would read past the end.
inline void check_not_truncated(const image::Kernel& kernel, std::string_view code) {
  const auto field = [&](std::size_t offset, std::size_t bytes) {
    std::uint64_t value = 0;
    if (offset + bytes > code.size()) return std::uint64_t{UINT32_MAX};
    std::memcpy(&value, code.data() + offset, bytes);
    return value;
  };
  std::uint64_t size = 0;
  if (code.starts_with("\177ELF"))  // The ends of the program and section header tables.
    size = std::max(field(32, 8) + field(54, 2) * field(56, 2), field(40, 8) + field(58, 2) * field(60, 2));
  if (code.starts_with("\x50\xed\x55\xba")) size = field(6, 2) + field(8, 8);
  if (size > code.size()) refuse_foreign(kernel, "its code is truncated");
}

/// Returns the address of each argument. Pointers to zeros follow, in case the kernel has more parameters than the
/// caller declared.
inline std::vector<void*> foreign_arguments(const image::Kernel& kernel, const backend::Launch& launch) {
  static std::array<std::byte, 32 << 10> zeros;
  constexpr std::size_t spare = 64;
  std::vector<void*> addresses(kernel.parameters.size() + spare, zeros.data());
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
    addresses[i] = const_cast<std::byte*>(argument_of(launch, kernel.parameters[i]));
  return addresses;
}

/// Returns how many groups run at once on one compute unit. `launch_shared_bytes` is all the shared memory that the
/// launch allocates.
template <class Driver, class Function>
std::uint32_t resident_groups(const Context<Driver>& context, Function function, std::uint32_t group_threads,
                              std::uint32_t launch_shared_bytes) {
  int groups = 0;
  context.call("query a kernel", &Driver::resident_groups, &groups, function, static_cast<int>(group_threads),
               launch_shared_bytes);
  return groups;
}

/// Implements `backend::Program::query_occupancy`. `launch_shared_bytes` is all the shared memory that the launch
/// allocates.
template <class Driver, class Function>
void query_occupancy(const Context<Driver>& context, Function function, std::uint32_t launch_shared_bytes,
                     occupancy& found) {
  using Attribute = Driver::FunctionAttribute;
  constexpr const char* action = "query a kernel";
  int own_shared_bytes = 0;
  context.call(action, &Driver::function_attribute, &found.registers, Attribute::registers, function);
  context.call(action, &Driver::function_attribute, &found.private_bytes, Attribute::local_size_bytes, function);
  context.call(action, &Driver::function_attribute, &own_shared_bytes, Attribute::shared_size_bytes, function);
  found.resident_groups =
      static_cast<std::int32_t>(resident_groups(context, function, found.group_threads, launch_shared_bytes));
  found.shared_bytes = own_shared_bytes + launch_shared_bytes;
}

}  // namespace weft::runtime::cuda_style
