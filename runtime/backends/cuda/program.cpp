#include "runtime/backends/cuda/program.hpp"

#include "runtime/backends/common/cuda_style/functions.hpp"
#include "runtime/core/message.hpp"

namespace weft::runtime::cuda {
namespace {

/// The shared memory that a kernel may use without opting in to more.
constexpr std::uint32_t default_shared_bytes = 48 << 10;

}  // namespace

Program::Program(const Context& context, const image::Kernel& kernel, const image::Variant& variant,
                 std::uint32_t max_shared_bytes)
    : context_(context),
      kernel_(kernel),
      variant_(variant),
      max_shared_bytes_(max_shared_bytes),
      module_(compile(), {&context}) {
  const Result found =
      context_.try_call(&Driver::module_function, &function_, module_.get(), cuda_style::entry_of(variant));
  if (found != Result::success) context_.raise(found, concat("load kernel ", kernel_.name));
  max_group_threads_ = attribute(FunctionAttribute::max_threads_per_block);
  static_shared_bytes_ = attribute(FunctionAttribute::shared_size_bytes);
  if (!variant.foreign_entry.empty() && context.driver().parameter_info != nullptr) check_parameters();
}

void Program::check_parameters() const {
  const std::vector<image::Parameter>& given = kernel_.parameters;
  std::vector<std::size_t> sizes;
  for (std::size_t offset = 0, bytes = 0;; sizes.push_back(bytes)) {
    const Result result = context_.try_call(&Driver::parameter_info, function_, sizes.size(), &offset, &bytes);
    if (result == Result::invalid_value) break;
    context_.check(result, "query a kernel");
  }
  if (sizes.size() != given.size()) refuse_foreign(kernel_, "it has ", sizes.size(), " parameters, not ", given.size());
  for (std::size_t i = 0; i < sizes.size(); ++i)
    if (const std::size_t bytes = is_value(given[i]) ? given[i].bytes : sizeof(Address); bytes != sizes[i])
      refuse_foreign(kernel_, "parameter ", i + 1, " has ", sizes[i], " bytes, not ", bytes);
}

void Program::query_occupancy(std::uint32_t dynamic_shared_bytes, occupancy& found) {
  cuda_style::query_occupancy(context_, function_, allow_shared_memory(dynamic_shared_bytes), found);
}

backend::IfSupported<std::uint32_t> Program::concurrent_groups(std::uint32_t group_threads,
                                                               std::uint32_t dynamic_shared_bytes,
                                                               std::uint32_t compute_units) {
  return compute_units *
         cuda_style::resident_groups(context_, function_, group_threads, allow_shared_memory(dynamic_shared_bytes));
}

void Program::launch(const backend::Launch& launch, StreamHandle stream) {
  const std::uint32_t shared_bytes = allow_shared_memory(launch.context.dynamic_shared_bytes);
  // The driver reads only as many parameters as the entry point declares.
  void* parameters[] = {const_cast<void*>(launch.arguments), const_cast<image::LaunchContext*>(&launch.context)};
  std::vector<void*> foreign;
  if (launch.is_foreign) foreign = cuda_style::foreign_arguments(kernel_, launch);
  const auto &groups = launch.groups, &size = launch.group_size;
  const Result result =
      launch.is_cooperative
          ? context_.try_call(&Driver::launch_cooperative, function_, groups[0], groups[1], groups[2], size[0], size[1],
                              size[2], shared_bytes, stream, parameters)
          : context_.try_call(&Driver::launch, function_, groups[0], groups[1], groups[2], size[0], size[1], size[2],
                              shared_bytes, stream, launch.is_foreign ? foreign.data() : parameters, nullptr);
  if (result != Result::success) context_.raise(result, concat("launch ", kernel_.name));
}

ModuleHandle Program::compile() const {
  cuda_style::check_not_truncated(kernel_, variant_.code);
  std::array<char, 4096> log = {};
  JitOption options[] = {JitOption::error_log_buffer, JitOption::error_log_buffer_size_bytes};
  void* values[] = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
  ModuleHandle module = nullptr;
  // The driver refuses machine code for another kind of chip, or from a toolkit that is newer than itself.
  if (!variant_.machine_code.empty() && context_.try_call(&Driver::load_module, &module, variant_.machine_code.data(),
                                                          0U, nullptr, nullptr) == Result::success)
    return module;
  const Result result = context_.try_call(&Driver::load_module, &module, variant_.code.c_str(), 2U, options, values);
  if (result == Result::success) return module;
  context_.raise(result, concat("load kernel ", kernel_.name),
                 concat(result == Result::unsupported_ptx_version ? "; update NVIDIA's driver" : "",
                        log[0] != '\0' ? "\n" : "", log.data()));
}

std::uint32_t Program::attribute(FunctionAttribute which) const {
  int value = 0;
  context_.call("query a kernel", &Driver::function_attribute, &value, which, function_);
  return static_cast<std::uint32_t>(value);
}

std::uint32_t Program::allow_shared_memory(std::uint32_t dynamic_bytes) {
  const std::uint32_t bytes = variant_.launch_shared_bytes + dynamic_bytes;
  if (static_shared_bytes_ + bytes <= default_shared_bytes ||
      large_shared_memory_allowed_.load(std::memory_order_acquire))
    return bytes;
  context_.call("raise a kernel's limit of shared memory", &Driver::set_function_attribute, function_,
                FunctionAttribute::max_dynamic_shared_size_bytes,
                static_cast<int>(max_shared_bytes_ - static_shared_bytes_));
  large_shared_memory_allowed_.store(true, std::memory_order_release);
  return bytes;
}

}  // namespace weft::runtime::cuda
