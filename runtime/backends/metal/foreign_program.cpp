#include "runtime/backends/metal/foreign_program.hpp"

#include "contract/programs/metal.hpp"
#include "runtime/backends/common/foreign_arguments.hpp"
#include "runtime/backends/common/grid.hpp"

namespace weft::runtime::metal {
namespace {

/// setBytes takes fewer bytes than this.
constexpr std::uint32_t too_many_bytes = 4096;

Owned find_function(const Gpu& gpu, const image::Kernel& kernel, const image::Variant& variant) {
  if (kernel.parameters.size() > image::MetalProgram::max_buffers)
    refuse_foreign(kernel, "Metal takes ", image::MetalProgram::max_buffers, " parameters, not ",
                   kernel.parameters.size());
  for (const image::Parameter& parameter : kernel.parameters)
    if (is_value(parameter) && parameter.bytes >= too_many_bytes)
      refuse_foreign(kernel, "Metal takes values of less than 4 KB");
  const bool has_file = !variant.foreign_file.empty(),
             is_binary = variant.code.starts_with("MTLB") || (has_file && variant.foreign_file.ends_with(".metallib"));
  if (is_binary && !has_file) refuse_foreign(kernel, "a .metallib is loaded from its file; use foreign_kernel_in_file");
  const UInt version = gpu.description.version >= 320 ? MTLLanguageVersion3_2 : MTLLanguageVersion3_0;
  const Library library = is_binary ? Library::load(gpu, variant.foreign_file)
                                    : Library::compile(gpu, variant.code, version, "kernel " + kernel.name);
  Owned function = library.function(variant.foreign_entry);
  if (!function) refuse_foreign(kernel, "its code has no kernel of that name");
  return function;
}

}  // namespace

ForeignProgram::ForeignProgram(const Gpu& gpu, const Memory& memory, const image::Kernel& kernel,
                               const image::Variant& variant)
    : gpu_(gpu),
      memory_(memory),
      kernel_(kernel),
      pipeline_(gpu, find_function(gpu, kernel, variant), 0, "kernel " + kernel.name),
      static_group_memory_(api().static_group_memory(pipeline_.state.get())) {}

void ForeignProgram::check(const backend::Launch& launch) const {
  require_one_dispatch(kernel_.name, launch.groups, dispatch_extent(launch.groups, launch.group_size, 32));
  if (const UInt total = static_group_memory_ + round_up(launch.context.dynamic_shared_bytes, 16);
      total > gpu_.description.limits.max_shared_bytes)
    fail(errc::invalid_argument, "cannot launch foreign kernel ", kernel_.name, ": it needs ", total,
         " bytes of shared memory, and the limit is ", gpu_.description.limits.max_shared_bytes);
}

void ForeignProgram::encode(Commands& commands, const backend::Launch& launch, const Chunks& chunks) const {
  Id encoder = commands.compute_encoder();
  api().set_pipeline(encoder, pipeline_.state.get());
  for (UInt index = 0; index < kernel_.parameters.size(); ++index) {
    if (const image::Parameter& parameter = kernel_.parameters[index]; is_value(parameter)) {
      api().set_bytes(encoder, argument_of(launch, parameter), parameter.bytes, index);
    } else {
      const Address start = range_of(launch, parameter).start;
      commands.set_buffer(start != 0 ? chunks.resolve(start) : memory_.placeholder(index), index);
    }
  }
  commands.set_group_memory(0, round_up(launch.context.dynamic_shared_bytes, 16));
  commands.set_group_memory(1, 0);
  const auto size_of = [](const Extent& extent) { return Size{extent[0], extent[1], extent[2]}; };
  api().dispatch(encoder, size_of(launch.groups), size_of(launch.group_size));
}

}  // namespace weft::runtime::metal
