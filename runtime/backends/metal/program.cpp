#include "runtime/backends/metal/program.hpp"

#include "runtime/backends/common/grid.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>
#include <cstring>

namespace weft::runtime::metal {
namespace {

using image::MetalProgram;

/// setBytes takes less than 4 KB.
constexpr std::size_t max_inline_bytes = 4096 - 8;
/// Metal counts a dispatch's threads in this many bits.
constexpr std::uint32_t grid_bits = 32;

Owned find_function(const Gpu& gpu, const image::Kernel& kernel, const image::Variant& variant,
                    const MetalProgram& code, const std::optional<Library>& precompiled) {
  const UInt version = variant.architecture == "metal3.2" ? MTLLanguageVersion3_2 : MTLLanguageVersion3_0;
  const Library library = precompiled && precompiled->function(code.function)
                              ? *precompiled
                              : Library::compile(gpu, code.source, version, "kernel " + kernel.name);
  if (!code.uses_subgroups) return library.function(code.function);
  return library.specialised_function(code.function, MetalProgram::subgroup_size_index,
                                      gpu.description.limits.subgroup_size);
}

Address address_at(const backend::Launch& launch, std::uint32_t offset) {
  Address address = 0;
  std::memcpy(&address, static_cast<const std::byte*>(launch.arguments) + offset, sizeof address);
  return address;
}

std::uint32_t threads_of(const backend::Launch& launch) {
  return launch.group_size[0] * launch.group_size[1] * launch.group_size[2];
}

Size size_of(const Extent& extent) { return {extent[0], extent[1], extent[2]}; }

}  // namespace

Program::Program(const Gpu& gpu, const Memory& memory, const image::Kernel& kernel, const image::Variant& variant,
                 const std::optional<Library>& precompiled, TextureTable* textures)
    : gpu_(gpu),
      memory_(memory),
      textures_(textures),
      kernel_(kernel),
      variant_(variant),
      code_(image::decode_program<image::MetalProgram>(variant.code)),
      function_(find_function(gpu, kernel, variant, code_, precompiled)),
      pipeline_(create_pipeline(0)),
      static_group_memory_(api().static_group_memory(pipeline_.state.get())) {
  if (!takes(Kind::constants)) return;
  constants_ = Buffer::for_constants(gpu, round_up(code_.constants.size() + 1, 16));
  if (!code_.constants.empty()) constants_.write(0, std::span<const char>(code_.constants));
}

bool Program::takes(Kind kind) const {
  return std::ranges::count(code_.buffers, kind, &MetalProgram::Buffer::kind) != 0;
}

Pipeline Program::create_pipeline(UInt group_threads) const {
  Pipeline pipeline(gpu_, function_, group_threads, "kernel " + kernel_.name);
  const UInt width = api().execution_width(pipeline.state.get()), promised = gpu_.description.limits.subgroup_size;
  if (code_.uses_subgroups && (width == 0 || width % promised != 0))
    fail(errc::unsupported, "kernel ", kernel_.name, " needs subgroups of ", promised, ", but ", gpu_.description.model,
         " runs it in SIMD-groups of ", width);
  return pipeline;
}

// Metal may silently skip a dispatch that exceeds the limit on threadgroup memory or on threads.
const Pipeline& Program::pipeline_for(const backend::Launch& launch) {
  const auto [dynamic, arrays] = group_memory_lengths(launch);
  if (const UInt total = static_group_memory_ + dynamic + arrays; total > gpu_.description.limits.max_shared_bytes)
    fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": rounded up to multiples of 16, it needs ", total,
         " bytes of shared memory, and the limit is ", gpu_.description.limits.max_shared_bytes);
  if (threads_of(launch) <= pipeline_.max_group_threads) return pipeline_;

  const std::lock_guard lock(widening_);
  // A declared size is in the source already, and a descriptor may not contradict that.
  if (!for_largest_groups_ && variant_.fixed_group_size[0] == 0) {
    const AutoreleasePool pool;
    for_largest_groups_ = create_pipeline(max_group_threads());
  }
  const Pipeline& widest = for_largest_groups_ ? *for_largest_groups_ : pipeline_;
  if (threads_of(launch) > widest.max_group_threads)
    fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": the group size is ", threads_of(launch),
         " threads, and this kernel's registers limit it to ", widest.max_group_threads, " on ",
         gpu_.description.model);
  return widest;
}

std::span<const std::byte> Program::buffered_arguments_of(const backend::Launch& launch) const {
  if (kernel_.argument_bytes <= max_inline_bytes || !takes(Kind::arguments)) return {};
  return {static_cast<const std::byte*>(launch.arguments), kernel_.argument_bytes};
}

std::array<UInt, 2> Program::group_memory_lengths(const backend::Launch& launch) const {
  const auto length = [](bool present, std::uint64_t bytes) -> UInt {
    return present ? round_up(std::max<std::uint64_t>(bytes, 1), 16) : 0;
  };
  return {
      length(code_.dynamic_shared, launch.context.dynamic_shared_bytes),
      length(code_.subgroup_arrays, image::subgroup_array_bytes(variant_.shared_bytes_per_subgroup, threads_of(launch),
                                                                gpu_.description.limits.subgroup_size))};
}

BufferOffset Program::chunk_for(std::size_t index, const backend::Launch& launch, const Chunks& chunks) const {
  const auto [kind, offset] = code_.buffers[index];
  const Buffer* const chunk = chunks.find(kind == Kind::failure  ? launch.context.failure
                                          : kind == Kind::output ? launch.context.output
                                                                 : address_at(launch, offset));
  const auto takes_its_place = [&](const MetalProgram::Buffer& earlier) {
    return earlier.kind == Kind::written && chunks.find(address_at(launch, earlier.offset)) == chunk;
  };
  const bool may_alias = kind == Kind::written || kind == Kind::read;
  if (chunk == nullptr || (may_alias && std::ranges::any_of(std::span(code_.buffers).first(index), takes_its_place)))
    return memory_.placeholder(index);
  return chunk->at(0);
}

void Program::encode(Commands& commands, const Pipeline& pipeline, const backend::Launch& launch,
                     const std::shared_ptr<const Chunks>& chunks, BufferOffset buffered_arguments) const {
  Id encoder = commands.compute_encoder();
  api().set_pipeline(encoder, pipeline.state.get());
  std::optional<UInt> context_index;
  for (std::size_t index = 0; index < code_.buffers.size(); ++index) {
    switch (code_.buffers[index].kind) {
      case Kind::constants: commands.set_buffer(constants_.at(0), index); break;
      case Kind::ranges:
        commands.set_buffer({memory_.range_table(), 0}, index);
        commands.make_resident(chunks);
        break;
      case Kind::textures:
        commands.set_buffer(textures_->buffer(), index);
        commands.make_resident(textures_->residents());
        break;
      case Kind::arguments:
        if (buffered_arguments.buffer != nullptr) {
          commands.set_buffer(buffered_arguments, index);
        } else {
          std::array<std::uint64_t, max_inline_bytes / 8> padded;
          const std::size_t words = divide_up(kernel_.argument_bytes, 8);
          padded[words - 1] = 0;
          std::memcpy(padded.data(), launch.arguments, kernel_.argument_bytes);
          api().set_bytes(encoder, padded.data(), words * 8, index);
        }
        break;
      case Kind::context: context_index = index; break;
      default: commands.set_buffer(chunk_for(index, launch, *chunks), index);
    }
  }
  const auto [dynamic, arrays] = group_memory_lengths(launch);
  // An encoder keeps the lengths that earlier kernels were given, so those not in use become 0.
  commands.set_group_memory(MetalProgram::dynamic_shared_index, dynamic);
  commands.set_group_memory(MetalProgram::subgroup_arrays_index, arrays);

  const auto dispatch = [&](const Extent& first, const Extent& count) {
    const auto [x, y, z] = launch.groups;
    const image::DispatchContext context{launch.context, {first[0], first[1], first[2]}, {x, y, z}};
    if (context_index) api().set_bytes(encoder, &context, sizeof context, *context_index);
    api().dispatch(encoder, size_of(count), size_of(launch.group_size));
  };
  for_each_dispatch(launch.groups, dispatch_extent(launch.groups, launch.group_size, grid_bits), dispatch);
}

}  // namespace weft::runtime::metal
