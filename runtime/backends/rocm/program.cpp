#include "runtime/backends/rocm/program.hpp"

#include "contract/programs/rocm.hpp"
#include "runtime/backends/common/cuda_style/functions.hpp"

namespace weft::runtime::rocm {

Program::Program(const Context& context, const image::Kernel& kernel, const image::Variant& variant,
                 const std::atomic<bool>& has_fine_grained_memory)
    : context_(context),
      kernel_(kernel),
      variant_(variant),
      has_fine_grained_memory_(has_fine_grained_memory),
      module_(load(), {&context}) {
  check_loading(context_.try_call(&Driver::module_function, &function_, module_.get(), cuda_style::entry_of(variant)));
  int threads = 0;
  check_loading(
      context_.try_call(&Driver::function_attribute, &threads, FunctionAttribute::max_threads_per_block, function_));
  max_group_threads_ = static_cast<std::uint32_t>(threads);
}

void Program::query_occupancy(std::uint32_t dynamic_shared_bytes, occupancy& found) {
  cuda_style::query_occupancy(context_, function_, variant_.launch_shared_bytes + dynamic_shared_bytes, found);
}

backend::IfSupported<std::uint32_t> Program::concurrent_groups(std::uint32_t group_threads,
                                                               std::uint32_t dynamic_shared_bytes,
                                                               std::uint32_t compute_units) {
  return compute_units * cuda_style::resident_groups(context_, function_, group_threads,
                                                     variant_.launch_shared_bytes + dynamic_shared_bytes);
}

void Program::launch(const backend::Launch& launch, StreamHandle stream) const {
  const Extent &groups = launch.groups, &size = launch.group_size;
  // A dispatch counts its threads along each axis in 32 bits, and HIP would truncate more.
  const Extent max_extent = dispatch_extent(groups, size, 64);
  if (launch.is_foreign) {
    require_one_dispatch(kernel_.name, groups, max_extent);
    return dispatch(groups, launch, stream, cuda_style::foreign_arguments(kernel_, launch).data());
  }
  for_each_dispatch(groups, max_extent, [&](const Extent& first, const Extent& count) {
    image::RocmContext context{.dispatch = {.launch = launch.context,
                                            .first_group = {first[0], first[1], first[2]},
                                            .group_count = {groups[0], groups[1], groups[2]}},
                               .group_size = {size[0], size[1], size[2]},
                               .has_fine_grained_memory = has_fine_grained_memory_ ? 1U : 0U};
    void* parameters[] = {const_cast<void*>(launch.arguments), &context};
    dispatch(count, launch, stream, parameters);
  });
}

void Program::dispatch(const Extent& groups, const backend::Launch& launch, StreamHandle stream,
                       void** parameters) const {
  const std::uint32_t shared_bytes = variant_.launch_shared_bytes + launch.context.dynamic_shared_bytes;
  const Extent& size = launch.group_size;
  const Result result = launch.is_cooperative
                            ? context_.try_call(&Driver::launch_cooperative, function_, groups[0], groups[1], groups[2],
                                                size[0], size[1], size[2], shared_bytes, stream, parameters)
                            : context_.try_call(&Driver::launch, function_, groups[0], groups[1], groups[2], size[0],
                                                size[1], size[2], shared_bytes, stream, parameters, nullptr);
  if (result != Result::success) context_.raise(result, concat("launch ", kernel_.name));
}

ModuleHandle Program::load() const {
  cuda_style::check_not_truncated(kernel_, variant_.code);
  ModuleHandle module = nullptr;
  check_loading(context_.try_call(&Driver::load_module, &module, variant_.code.data()));
  return module;
}

void Program::check_loading(Result result) const {
  if (result != Result::success)
    context_.raise(
        result,
        concat("load kernel ", kernel_.name, variant_.architecture.empty() ? "" : " for ", variant_.architecture),
        "; AMD_LOG_LEVEL=1 makes HIP say more");
}

}  // namespace weft::runtime::rocm
