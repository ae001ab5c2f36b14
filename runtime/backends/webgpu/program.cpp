#include "runtime/backends/webgpu/program.hpp"

#include <bit>
#include <cstring>

namespace weft::runtime::webgpu {
namespace {

using Slot = image::WebGpuProgram::Slot;
namespace inputs = image::webgpu_inputs;

constexpr std::uint32_t min_range_count = 16;
/// Well within what drivers can count in one dispatch.
constexpr std::uint32_t max_folded_groups = 1U << 30;
/// Puts the addresses of a range that has no chunk outside every binding.
constexpr std::uint32_t stray_bias = 0xf000'0000;

template <class T> void put(std::vector<std::byte>& bytes, std::size_t offset, const T& value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
}

bool is_chunk(Span span) { return span.start != placeholder.start && span.start != constants_start; }

/// Returns rows that are long enough for this many groups, with fewer to spare than there are rows.
Extent folded(std::uint32_t groups) {
  const auto rows = static_cast<std::uint32_t>(divide_up(groups, max_dispatch_groups));
  return {static_cast<std::uint32_t>(divide_up(groups, rows)), rows, 1};
}

}  // namespace

std::uint32_t max_group_threads(const Limits& limits) {
  return std::min(
      {image::max_group_threads, limits.max_compute_invocations_per_workgroup, limits.max_compute_workgroup_size[0]});
}

Program::Program(Context& context, const image::Kernel& kernel, const image::Variant& variant)
    : context_(context),
      kernel_(kernel),
      variant_(variant),
      code_(image::decode_program<image::WebGpuProgram>(variant.code)),
      reaches_all_(std::ranges::count(code_.slots, Slot::Kind::any, &Slot::kind) != 0) {
  // WebGPU has no such limit to ask for, and wgpu-native takes the device to be lost if the driver refuses a pipeline.
  constexpr std::uint32_t nvidia_private_bytes = 12'000;
  if (const AdapterFacts& facts = context.profile().facts;
      facts.is_nvidia && !facts.is_strict && variant.private_bytes > nvidia_private_bytes)
    fail(errc::unsupported, "cannot load kernel ", kernel.name, " on ", context.name(), ": each thread has ",
         variant.private_bytes, " bytes of local variables, and NVIDIA's driver allows about ", nvidia_private_bytes,
         "; put large arrays in a buffer");
  if (code_.constants.empty()) return;
  std::string padded = code_.constants;
  padded.resize(round_up(padded.size(), 16));
  if (const std::uint64_t limit = context.limits().max_storage_buffer_binding_size; padded.size() > limit)
    fail(errc::unsupported, "kernel ", kernel.name, " has ", padded.size(),
         " bytes of constants, and WebGPU's maxStorageBufferBindingSize on ", context.name(), " is ", limit);
  context.locked([&] {
    constants_ = context.encoder().create_buffer(BufferKind::storage, padded.size());
    context.encoder().gpu().write(constants_, 0, std::as_bytes(std::span(padded)));
  });
}

std::uint32_t Program::max_group_threads() const { return webgpu::max_group_threads(context_.limits()); }

void Program::prepare(const backend::Launch& launch) {
  Call call;
  if (launch.arguments != nullptr) prepare_call(launch, call);
}

void Program::prepare_call(const backend::Launch& launch, Call& call) {
  if (launch.indirect_groups != 0)
    fail(errc::unsupported, "cannot launch ", kernel_.name, " indirectly on ", context_.name(), "; rebuild it");
  call.work = watchdog::Work::of_launch(launch);
  plan_bindings(launch, call);
  choose_settings(launch, call);
  write_inputs(launch, call);
  call.pipeline = pipeline_for(call.settings);
}

Address Program::address_in(const Slot& slot, const backend::Launch& launch) const {
  Address address = 0;
  switch (slot.kind) {
    case Slot::Kind::argument:
      std::memcpy(&address, static_cast<const std::byte*>(launch.arguments) + slot.offset, sizeof address);
      return address;
    case Slot::Kind::failure: return launch.context.failure;
    case Slot::Kind::output: return launch.context.output;
    default: return 0;
  }
}

void Program::plan_bindings(const backend::Launch& launch, Call& call) const {
  auto& [buffers, used_parts] = call.reach;
  buffers.clear();
  used_parts.clear();
  for (const Slot& slot : code_.slots) {
    const Span buffer = slot.kind == Slot::Kind::constants ? Span{constants_start, code_.constants.size()}
                                                           : launch.buffers->buffer_at(address_in(slot, launch));
    buffers.push_back(buffer.bytes != 0 ? buffer : placeholder);
  }
  if (reaches_all_) launch.buffers->list_used_parts(used_parts);
  const Limits& limits = context_.limits();
  if (call.plan.make(code_.slots, call.reach, limits)) return;
  std::uint64_t bytes = 0;
  for (const BindingPlan::Piece& piece : call.plan.pieces()) bytes += piece.span.bytes;
  fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": ",
       reaches_all_ ? "it follows stored pointers, and so needs all of the device's buffers, which" : "its buffers",
       " take ", bytes, " bytes and do not fit in the bindings of ", context_.name(),
       "; WebGPU's maxStorageBuffersPerShaderStage is ", limits.max_storage_buffers_per_shader_stage,
       ", and its maxStorageBufferBindingSize is ", limits.max_storage_buffer_binding_size);
}

void Program::choose_settings(const backend::Launch& launch, Call& call) const {
  const Profile& profile = context_.profile();
  const auto [x, y, z] = launch.group_size;
  image::WgslSettings& settings = call.settings;
  settings.group_size = launch.group_size;
  // One dispatch is faster than several, which WebGPU separates with barriers.
  const auto [length, rows, planes] = launch.groups;
  settings.is_folded = length > max_dispatch_groups && length <= max_folded_groups && rows == 1 && planes == 1;
  call.groups = settings.is_folded ? folded(length) : launch.groups;
  settings.dynamic_shared_bytes = round_up(launch.context.dynamic_shared_bytes, 16);
  settings.subgroup_array_bytes =
      image::subgroup_array_bytes(variant_.shared_bytes_per_subgroup, x * y * z, profile.subgroup_size);
  settings.subgroup_size = profile.subgroup_size;
  settings.has_nvidia_estimates = profile.facts.is_nvidia;
  settings.declares_extensions = profile.facts.is_strict;
  settings.proves_uniformity = profile.proves_uniformity;
  settings.binding_count = call.plan.binding_count();
  settings.read_only_bindings = call.plan.read_only_bindings();
  settings.slot_bindings.clear();
  for (std::size_t i = 0; i < code_.slots.size(); ++i)
    settings.slot_bindings.push_back(call.plan.piece_of_slot(i).binding);
  settings.range_count = 0;
  if (!reaches_all_) return;
  // The last entry has no chunk, and serves all larger indices.
  settings.range_count = min_range_count;
  for (const BindingPlan::Piece& piece : call.plan.pieces())
    if (is_chunk(piece.span))
      settings.range_count = std::max(settings.range_count, std::bit_ceil(range_index_of(piece.span.start) + 2));
}

void Program::write_inputs(const backend::Launch& launch, Call& call) const {
  const std::size_t slots = code_.slots.size();
  const std::uint32_t bytes = image::webgpu_input_bytes(slots, kernel_.argument_bytes, call.settings.range_count);
  if (const std::uint64_t limit = context_.limits().max_uniform_buffer_binding_size; bytes > limit)
    fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": its arguments and its table of buffers take ",
         bytes, " bytes, and WebGPU's maxUniformBufferBindingSize on ", context_.name(), " is ", limit);
  call.inputs.assign(bytes, {});
  const auto [x, y, z] = launch.groups;
  put(call.inputs, 0, image::DispatchContext{launch.context, {}, {x, y, z}});
  put(call.inputs, inputs::row_groups, call.groups[0]);
  for (std::size_t i = 0; i < slots; ++i) {
    if (code_.slots[i].kind == Slot::Kind::any) continue;
    const BindingPlan::Piece& piece = call.plan.piece_of_slot(i);
    const Address stray = piece.span.start == placeholder.start ? address_in(code_.slots[i], launch) / 16 * 16 : 0;
    put(call.inputs, inputs::biases + i * 4, piece.bias() - static_cast<std::uint32_t>(stray));
  }
  std::copy_n(static_cast<const std::byte*>(launch.arguments), kernel_.argument_bytes,
              call.inputs.begin() + inputs::arguments(slots));
  if (!reaches_all_) return;
  const auto enter = [&](std::size_t index, std::uint32_t binding, std::uint32_t bias) {
    put(call.inputs, inputs::ranges(slots, kernel_.argument_bytes) + index * 16, std::array{binding, bias});
  };
  for (std::uint32_t index = 0; index < call.settings.range_count; ++index) enter(index, 0, stray_bias);
  for (const BindingPlan::Piece& piece : call.plan.pieces())
    if (is_chunk(piece.span)) enter(range_index_of(piece.span.start), piece.binding, piece.bias());
}

Pipeline Program::pipeline_for(const image::WgslSettings& settings) {
  const std::lock_guard lock(compiling_);
  if (const auto known = pipelines_.find(settings); known != pipelines_.end()) return known->second;
  // The runtime has checked the sum, but WebGPU rounds each part up.
  const std::uint64_t shared_bytes =
      variant_.shared_bytes + settings.dynamic_shared_bytes + round_up(settings.subgroup_array_bytes, 16);
  if (const std::uint32_t limit = context_.limits().max_compute_workgroup_storage_size; shared_bytes > limit)
    fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": it needs ", shared_bytes,
         " bytes of shared memory, and WebGPU's maxComputeWorkgroupStorageSize on ", context_.name(), " is ", limit);
  using enum BindingLayout::Kind;
  std::vector<BindingLayout> layout{{0, uniform}};
  for (std::uint32_t i = 0; i < settings.binding_count; ++i)
    layout.push_back({i + 1, settings.is_read_only(i) ? read_only_storage : storage});
  const std::string wgsl = image::complete_wgsl(code_, kernel_.argument_bytes, settings);
  return pipelines_.emplace(settings, context_.compile(kernel_, wgsl, image::entry_symbol, layout)).first->second;
}

BufferRange Program::resolve(Span span) {
  if (span.start == constants_start) return {constants_, 0, span.bytes};
  return context_.memory().resolve(span);
}

void Program::encode(Call& call) {
  Encoder& encoder = context_.encoder();
  Memory& memory = context_.memory();
  const BindingPlan& plan = call.plan;
  // Another thread may have freed a chunk since it was listed for a slot of kind `any`. The kernel cannot be using it.
  const auto has_gone = [&](const BindingPlan::Piece& piece) {
    return is_chunk(piece.span) && !memory.has(piece.span.start);
  };
  std::size_t scratch_count = 0;
  const auto scratch = [&](std::uint64_t bytes) {
    return BufferRange{memory.scratch(scratch_count++, bytes), 0, bytes};
  };
  call.ranges.clear();
  for (const BindingPlan::Piece& piece : plan.pieces())
    if (!plan.is_gathered(piece)) call.ranges.push_back(has_gone(piece) ? scratch(16) : resolve(piece.span));
  for (const std::uint64_t bytes : plan.scratch_bytes()) call.ranges.push_back(scratch(bytes));

  encoder.begin(call.work);
  for (const BindingPlan::Piece& piece : plan.pieces())
    if (plan.is_gathered(piece) && !has_gone(piece))
      encoder.copy(call.ranges[piece.binding].buffer, piece.offset, resolve(piece.span));
  const auto [x, y, z] = call.groups;
  const Extent extent = dispatch_extent({std::min(x, max_dispatch_groups), y, z}, call.settings.group_size, 64);
  for_each_dispatch(call.groups, extent, [&](const Extent& first, const Extent& count) {
    put(call.inputs, offsetof(image::DispatchContext, first_group), first);
    encoder.dispatch(call.pipeline, call.inputs, call.ranges, count);
  });
  for (const BindingPlan::Piece& piece : plan.pieces()) {
    if (!plan.is_gathered(piece) || !piece.is_written || has_gone(piece)) continue;
    const BufferRange home = resolve(piece.span);
    encoder.copy(home.buffer, home.offset, {call.ranges[piece.binding].buffer, piece.offset, home.bytes});
  }
}

}  // namespace weft::runtime::webgpu
