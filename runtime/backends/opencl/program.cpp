#include "runtime/backends/opencl/program.hpp"

#include "runtime/backends/common/grid.hpp"
#include "runtime/backends/opencl/build.hpp"
#include "runtime/backends/opencl/slots_by_address.hpp"
#include "runtime/core/message.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::runtime::opencl {
namespace {

using Kind = image::OpenClProgram::Parameter::Kind;

constexpr std::size_t min_local_bytes = 16;

std::uint32_t volume(const Extent& size) { return size[0] * size[1] * size[2]; }

std::uint64_t argument_word(const backend::Launch& launch, std::size_t offset) {
  std::uint64_t word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(launch.arguments) + offset, sizeof word);
  return word;
}

/// Returns a safe group size for PoCL, which keeps a whole group's variables on one stack, and crashes if they do not
/// fit.
std::uint32_t threads_that_fit_stack(std::uint32_t private_bytes) {
  pthread_attr_t defaults;
  std::size_t stack_bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &stack_bytes);
  pthread_attr_destroy(&defaults);
  return std::bit_floor(std::clamp<std::size_t>(stack_bytes / 2 / std::max(private_bytes, 1U), 1, UINT32_MAX));
}

}  // namespace

Program::Program(const Context& context, const Memory& memory, Images& images, const image::Kernel& kernel,
                 const image::Variant& variant)
    : context_(context),
      memory_(memory),
      images_(images),
      kernel_(kernel),
      variant_(variant),
      padded_arguments_(round_up(std::max(kernel.argument_bytes, 1U), 8)) {
  image::OpenClProgram program = image::decode_program<image::OpenClProgram>(variant.code);
  parameters_ = std::move(program.parameters);
  check_parameter_bytes();
  sampler_count_ = std::ranges::count(parameters_, Kind::sampler, &Parameter::kind);
  if (sampler_count_ > context.properties().max_samplers)
    fail(errc::invalid_argument, "kernel ", kernel.name, " may read ", sampler_count_, " textures, and the limit on ",
         context.name(), " is ", context.properties().max_samplers, "; join them as the layers of one");
  if (std::ranges::count(parameters_, Kind::argument_buffer, &Parameter::kind) != 0)
    buffered_argument_bytes_ = kernel.argument_bytes;
  if (!program.constants.empty())
    constants_ =
        context.create("upload a kernel's constants", &Api::clCreateBuffer, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                       program.constants.size(), program.constants.data());

  const Properties& properties = context.properties();
  const device_limits& limits = properties.description.limits;
  handle_ = build_kernel(context, kernel.name, program, variant);
  // NVIDIA's driver answers 256 for every kernel, and then runs as many threads as it has registers for.
  max_group_threads_ = limits.max_group_threads;
  if (!properties.nvidia)
    max_group_threads_ = std::min(max_group_threads_, query_max_group_threads(context, handle_.get()));
  if (properties.description.software)
    max_group_threads_ = std::min(max_group_threads_, threads_that_fit_stack(variant.private_bytes));
}

void Program::launch(const backend::Launch& launch, cl_command_queue queue, cl_mem argument_buffer) {
  const Extent &groups = launch.groups, &size = launch.group_size;
  const std::size_t local[] = {size[0], size[1], size[2]};
  const std::lock_guard lock(launching_);
  const auto held = memory_.hold();
  const auto held_images = sampler_count_ != 0 ? images_.hold() : std::unique_lock<std::mutex>();
  cl_kernel handle = handle_for(launch);
  const Extent max_extent = dispatch_extent(groups, size, context_.properties().address_bits);
  for_each_dispatch(groups, max_extent, [&](const Extent& first, const Extent& count) {
    const image::DispatchContext dispatch = {
        launch.context, {first[0], first[1], first[2]}, {groups[0], groups[1], groups[2]}};
    for (cl_uint index = 0; index < parameters_.size(); ++index)
      set_parameter(handle, index, launch, dispatch, argument_buffer);
    const std::size_t global[] = {count[0] * local[0], count[1] * local[1], count[2] * local[2]};
    const cl_int result =
        context_.api().clEnqueueNDRangeKernel(queue, handle, 3, nullptr, global, local, 0, nullptr, nullptr);
    if (result != CL_SUCCESS) refuse(result, launch, queue);
  });
}

cl_kernel Program::handle_for(const backend::Launch& launch) {
  const auto is_in_unified_memory = [&](const Parameter& parameter) {
    return parameter.kind == Kind::slot && memory_.is_unified(argument_word(launch, parameter.offset));
  };
  if (std::ranges::none_of(parameters_, is_in_unified_memory)) return handle_.get();
  if (!by_address_) {
    const DriverSetup setup;
    image::OpenClProgram program = image::decode_program<image::OpenClProgram>(variant_.code);
    program.source = with_slots_by_address(program);
    program.spirv.clear();
    by_address_ = build_kernel(context_, kernel_.name, program, variant_);
  }
  memory_.expose_ranges(by_address_.get());
  return by_address_.get();
}

void Program::check_parameter_bytes() const {
  const Properties& properties = context_.properties();
  std::size_t bytes = 0;
  for (const Parameter& parameter : parameters_) {
    if (parameter.kind == Kind::arguments) {
      bytes += padded_arguments_.size();
    } else {
      bytes += parameter.kind == Kind::context ? sizeof(image::DispatchContext) : properties.address_bits / 8;
    }
  }
  if (bytes > properties.max_parameter_bytes)
    fail(errc::invalid_argument, "kernel ", kernel_.name, " needs ", bytes,
         " bytes of parameters for its arguments and ", std::ranges::count(parameters_, Kind::slot, &Parameter::kind),
         " pointers, and the limit on ", context_.name(), " is ", properties.max_parameter_bytes,
         "; pass fewer pointers");
}

void Program::set_parameter(cl_kernel handle, cl_uint index, const backend::Launch& launch,
                            const image::DispatchContext& dispatch, cl_mem argument_buffer) {
  const auto set = [&](std::size_t bytes, const void* value) {
    const cl_int result = context_.api().clSetKernelArg(handle, index, bytes, value);
    if (result != CL_SUCCESS) context_.raise(result, concat("set parameter ", index, " of ", kernel_.name));
  };
  const auto set_buffer = [&](cl_mem buffer) { set(sizeof(cl_mem), static_cast<const void*>(&buffer)); };
  const auto set_local = [&](std::size_t bytes) { set(std::max(bytes, min_local_bytes), nullptr); };
  const auto* const arguments = static_cast<const std::byte*>(launch.arguments);
  const auto word_at = [&](std::size_t offset) { return argument_word(launch, parameters_[index].offset + offset); };
  constexpr std::size_t native = offsetof(detail::abi::texture_handle, native);

  switch (parameters_[index].kind) {
    case Kind::arguments:
      std::copy_n(arguments, kernel_.argument_bytes, padded_arguments_.begin());
      return set(padded_arguments_.size(), padded_arguments_.data());
    case Kind::argument_buffer: return set_buffer(argument_buffer);
    case Kind::context: return set(sizeof dispatch, &dispatch);
    case Kind::slot: {
      if (handle == handle_.get()) return set_buffer(memory_.buffer_at(word_at(0)));
      const cl_ulong start = memory_.start_of_range(word_at(0));
      return set(sizeof start, &start);
    }
    case Kind::image: return set_buffer(images_.image_for(word_at(native), detail::texture_shape::plane));
    case Kind::layers: return set_buffer(images_.image_for(word_at(native), detail::texture_shape::layers));
    case Kind::volume: return set_buffer(images_.image_for(word_at(native), detail::texture_shape::volume));
    case Kind::sampler: {
      cl_sampler sampler = images_.sampler_for(word_at(native));
      return set(sizeof(cl_sampler), static_cast<const void*>(&sampler));
    }
    case Kind::failure: return set_buffer(memory_.buffer_at(launch.context.failure));
    case Kind::output: return set_buffer(memory_.buffer_at(launch.context.output));
    case Kind::constants: return set_buffer(constants_.get());
    case Kind::ranges: return set_buffer(memory_.expose_ranges(handle));
    case Kind::dynamic_shared: return set_local(launch.context.dynamic_shared_bytes);
    case Kind::subgroup_arrays:
      return set_local(image::subgroup_array_bytes(variant_.shared_bytes_per_subgroup, volume(launch.group_size),
                                                   context_.properties().description.limits.subgroup_size));
  }
}

void Program::refuse(cl_int result, const backend::Launch& launch, cl_command_queue queue) const {
  context_.suspect_fault(result, queue);
  const std::uint32_t promised = query_max_group_threads(context_, handle_.get());
  if ((result == CL_OUT_OF_RESOURCES || result == CL_INVALID_WORK_GROUP_SIZE) && volume(launch.group_size) > promised)
    fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": the group size is ", launch.group_size, ", or ",
         volume(launch.group_size), " threads, and this kernel's registers limit it to ", promised, " on ",
         context_.name());
  context_.raise(result, concat("launch ", kernel_.name));
}

}  // namespace weft::runtime::opencl
