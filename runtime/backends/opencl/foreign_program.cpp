#include "runtime/backends/opencl/foreign_program.hpp"

#include "runtime/backends/common/foreign_arguments.hpp"
#include "runtime/backends/opencl/build.hpp"

namespace weft::runtime::opencl {
namespace {

Owned<cl_program> create_program(const Context& context, const image::Kernel& kernel, const std::string& code) {
  const Api& api = context.api();
  if (const char* text = code.c_str(); !code.starts_with("\x03\x02\x23\x07"))
    return context.create("create a program", &Api::clCreateProgramWithSource, 1U, &text, nullptr);

  const Properties& properties = context.properties();
  const auto create = reinterpret_cast<cl_program (*)(cl_context, const void*, std::size_t, cl_int*)>(
      api.clGetExtensionFunctionAddressForPlatform(properties.platform, "clCreateProgramWithILKHR"));
  if (create == nullptr || query_text(api.clGetDeviceInfo, properties.device, CL_DEVICE_IL_VERSION_KHR).empty())
    fail(errc::unsupported, "cannot load foreign kernel ", kernel.name, ": the driver of ", context.name(),
         " takes no SPIR-V");
  cl_int result = CL_SUCCESS;
  Owned<cl_program> program = api.own(create(context.handle(), code.data(), code.size(), &result));
  if (result != CL_SUCCESS) context.raise(result, concat("load kernel ", kernel.name));
  return program;
}

}  // namespace

ForeignProgram::ForeignProgram(const Context& context, const Memory& memory, const image::Kernel& kernel,
                               const image::Variant& variant)
    : context_(context), memory_(memory), kernel_(kernel) {
  const Api& api = context.api();
  const Owned<cl_program> program = create_program(context, kernel, variant.code);
  build_or_throw(context, program.get(), kernel.name, "-cl-kernel-arg-info");
  cl_int result = CL_SUCCESS;
  handle_ = api.own(api.clCreateKernel(program.get(), variant.foreign_entry.c_str(), &result));
  if (result == CL_INVALID_KERNEL_NAME) refuse_foreign(kernel, "its code has no kernel of that name");
  if (result != CL_SUCCESS) context.raise(result, concat("load kernel ", kernel.name));
  check_parameters();

  const Properties& properties = context.properties();
  max_group_threads_ = properties.nvidia ? properties.description.limits.max_group_threads
                                         : query_max_group_threads(context, handle_.get());
  std::size_t size[3] = {};
  context.check(api.clGetKernelWorkGroupInfo(handle_.get(), properties.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                             sizeof size, size, nullptr),
                "query a kernel");
  if (size[0] != 0) std::ranges::copy(size, fixed_group_size_.emplace().begin());
}

void ForeignProgram::check_parameters() {
  const Api& api = context_.api();
  cl_uint count = 0;
  context_.check(api.clGetKernelInfo(handle_.get(), CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr),
                 "query a kernel");
  /// Returns 0 if the driver does not report the address space, as for SPIR-V.
  const auto space_of = [&](cl_uint index) {
    cl_kernel_arg_address_qualifier space = 0;
    const cl_int result =
        api.clGetKernelArgInfo(handle_.get(), index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
    if (result != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) context_.check(result, "query a kernel");
    return space;
  };
  const std::vector<image::Parameter>& given = kernel_.parameters;
  takes_shared_memory_ = count == given.size() + 1 && space_of(count - 1) == CL_KERNEL_ARG_ADDRESS_LOCAL;
  if (count != given.size() && !takes_shared_memory_)
    refuse_foreign(kernel_, "it has ", count, " parameters, not ", given.size());
  for (cl_uint index = 0; index < given.size(); ++index) {
    const auto space = space_of(index);
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
      refuse_foreign(kernel_, "parameter ", index + 1,
                     " is __local; only the last may be, and it is left out of the list");
    if (space != 0 && (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) != is_value(given[index]))
      refuse_foreign(kernel_, "parameter ", index + 1,
                     is_value(given[index]) ? " is a pointer, not a value" : " is a value, not a pointer");
  }
}

Owned<cl_mem> ForeignProgram::sub_buffer(const backend::Launch& launch, std::size_t index) const {
  const auto [start, bytes] = range_of(launch, kernel_.parameters[index]);
  if (bytes == 0) return {};
  auto [buffer, offset] = memory_.locate(start);
  // NVIDIA's driver does not check this.
  if (const std::size_t alignment = context_.properties().description.alignment; offset % alignment != 0)
    refuse_argument(kernel_, index, "starts inside its buffer, and not at a multiple of ", alignment, " bytes");
  const cl_buffer_region region{offset, bytes};
  cl_int result = CL_SUCCESS;
  Owned<cl_mem> sub_range =
      context_.api().own(context_.api().clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &result));
  context_.check(result, "create a sub-buffer");
  return sub_range;
}

void ForeignProgram::launch(const backend::Launch& launch, cl_command_queue queue) {
  const Api& api = context_.api();
  const Extent &groups = launch.groups, &size = launch.group_size;
  require_one_dispatch(kernel_.name, groups, dispatch_extent(groups, size, context_.properties().address_bits));
  const std::lock_guard lock(launching_);
  const auto set = [&](std::size_t index, std::size_t bytes, const void* value) {
    const cl_int result = api.clSetKernelArg(handle_.get(), index, bytes, value);
    if (result == CL_INVALID_ARG_SIZE)
      refuse_argument(kernel_, index, "has ", bytes, " bytes, which is not its parameter's size");
    if (result != CL_SUCCESS) context_.raise(result, concat("set parameter ", index + 1, " of ", kernel_.name));
  };
  std::vector<Owned<cl_mem>> sub_ranges;
  for (std::size_t index = 0; index < kernel_.parameters.size(); ++index) {
    if (const image::Parameter& parameter = kernel_.parameters[index]; is_value(parameter)) {
      set(index, parameter.bytes, argument_of(launch, parameter));
    } else {
      cl_mem sub_range = sub_ranges.emplace_back(sub_buffer(launch, index)).get();
      set(index, sizeof(cl_mem), static_cast<const void*>(&sub_range));
    }
  }
  if (takes_shared_memory_) set(kernel_.parameters.size(), std::max(launch.context.dynamic_shared_bytes, 4U), nullptr);
  const std::size_t local[] = {size[0], size[1], size[2]},
                    global[] = {groups[0] * local[0], groups[1] * local[1], groups[2] * local[2]};
  const cl_int result =
      api.clEnqueueNDRangeKernel(queue, handle_.get(), 3, nullptr, global, local, 0, nullptr, nullptr);
  context_.suspect_fault(result, queue);
  if (result != CL_SUCCESS) context_.raise(result, concat("launch ", kernel_.name));
}

}  // namespace weft::runtime::opencl
