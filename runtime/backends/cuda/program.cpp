#include "runtime/backends/cuda/program.hpp"

#include "runtime/message.hpp"

namespace weft::runtime::cuda {
namespace {

/// What a kernel may use without asking.
constexpr std::uint32_t default_shared_bytes = 48 << 10;

}  // namespace

Program::Program(const Context& context, const image::Kernel& kernel, const image::Variant& variant,
                 std::uint32_t max_shared_bytes)
    : context_(context),
      kernel_(kernel),
      variant_(variant),
      max_shared_bytes_(max_shared_bytes),
      module_(compile(), {&context}) {
  const Result found = context_.try_call(&Driver::module_function, &function_, module_.get(), image::entry_symbol);
  if (found != Result::success) context_.raise(found, concat("load kernel ", kernel_.name));
  max_group_threads_ = attribute(FunctionAttribute::max_threads_per_block);
  static_shared_bytes_ = attribute(FunctionAttribute::shared_size_bytes);
}

void Program::launch(const backend::Launch& launch, StreamHandle stream) {
  const std::uint32_t shared_bytes = variant_.launch_shared_bytes + launch.context.dynamic_shared_bytes;
  if (static_shared_bytes_ + shared_bytes > default_shared_bytes) allow_large_shared_memory();
  // The driver reads only as many as the entry declares.
  void* parameters[] = {const_cast<void*>(launch.arguments), const_cast<image::LaunchContext*>(&launch.context)};
  const auto &groups = launch.groups, &size = launch.group_size;
  const Result result = context_.try_call(&Driver::launch, function_, groups[0], groups[1], groups[2], size[0], size[1],
                                          size[2], shared_bytes, stream, parameters, nullptr);
  if (result != Result::success) context_.raise(result, concat("launch ", kernel_.name));
}

ModuleHandle Program::compile() const {
  std::array<char, 4096> log = {};
  JitOption options[] = {JitOption::error_log_buffer, JitOption::error_log_buffer_size_bytes};
  void* values[] = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
  ModuleHandle module = nullptr;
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

void Program::allow_large_shared_memory() {
  if (large_shared_memory_allowed_.load(std::memory_order_acquire)) return;
  context_.call("raise a kernel's limit of shared memory", &Driver::set_function_attribute, function_,
                FunctionAttribute::max_dynamic_shared_size_bytes,
                static_cast<int>(max_shared_bytes_ - static_shared_bytes_));
  large_shared_memory_allowed_.store(true, std::memory_order_release);
}

}  // namespace weft::runtime::cuda
