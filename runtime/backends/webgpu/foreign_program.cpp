#include "runtime/backends/webgpu/foreign_program.hpp"

#include "runtime/backends/common/foreign_arguments.hpp"
#include "runtime/backends/webgpu/shader_interface.hpp"

namespace weft::runtime::webgpu {
namespace {

using Kind = BindingLayout::Kind;

std::string_view source_of(const image::Variant& variant) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  return std::string_view(variant.code).substr(variant.code.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

ShaderInterface interface_of(const image::Kernel& kernel, const image::Variant& variant) try {
  return {source_of(variant), variant.foreign_entry};
} catch (const std::invalid_argument& reason) {
  refuse_foreign(kernel, reason.what());
}

/// The pointers are the storage buffers in the order of their bindings, and the values are the uniform buffer's
/// members.
class ForeignProgram final : public Launchable {
 public:
  ForeignProgram(Context& context, const image::Kernel& kernel, const image::Variant& variant)
      : context_(context), kernel_(kernel), interface_(interface_of(kernel, variant)) {
    std::vector<BindingLayout> layout;
    for (const auto& [binding, variable] : interface_.variables) {
      const bool is_uniform = variable.kind == Kind::uniform;
      if (is_uniform && uniform_ != nullptr) refuse_foreign(kernel, "it has more than one uniform buffer");
      is_uniform ? void(uniform_ = &variable) : storage_.push_back(&variable);
      layout.insert(is_uniform ? layout.begin() : layout.end(), {binding, variable.kind});
    }
    match_parameters();
    pipeline_ = context.compile(kernel, source_of(variant), variant.foreign_entry, layout);
  }

  std::uint32_t max_group_threads() const override { return webgpu::max_group_threads(context_.limits()); }
  std::optional<Extent> fixed_group_size() const override { return interface_.group_size; }

  void prepare_call(const backend::Launch& launch, Call& call) override {
    require_one_dispatch(kernel_.name, launch.groups, {max_dispatch_groups, max_dispatch_groups, max_dispatch_groups});
    call.groups = launch.groups;
    call.work = watchdog::Work::of_launch(launch);
    call.reach.buffers.clear();
    for (std::size_t i = 0; i < ranges_.size(); ++i)
      call.reach.buffers.push_back(checked_span(launch, i, call.reach.buffers));
    call.inputs.assign(uniform_ != nullptr ? round_up(uniform_->min_bytes, 16) : 0, {});
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const image::Parameter& parameter = kernel_.parameters[values_[i]];
      std::copy_n(argument_of(launch, parameter), parameter.bytes, &call.inputs[uniform_->members[i].offset]);
    }
  }

  void encode(Call& call) override {
    const std::vector<Span>& spans = call.reach.buffers;
    // A dispatch may not bind one WebGPU buffer as both read-only and writable, even in different ranges.
    const auto needs_copy = [&](std::size_t read) {
      for (std::size_t other = 0; other < spans.size() && !is_written(read); ++other)
        if (is_written(other) && range_of(spans[other].start) == range_of(spans[read].start)) return true;
      return false;
    };
    Memory& memory = context_.memory();
    call.ranges.clear();
    for (std::size_t i = 0, copies = 0; i < spans.size(); ++i)
      call.ranges.push_back(needs_copy(i) ? BufferRange{memory.scratch(copies++, spans[i].bytes), 0, spans[i].bytes}
                                          : memory.resolve(spans[i]));
    Encoder& encoder = context_.encoder();
    encoder.begin(call.work);
    for (std::size_t i = 0; i < spans.size(); ++i)
      if (needs_copy(i)) encoder.copy(call.ranges[i].buffer, 0, memory.resolve(spans[i]));
    encoder.dispatch(pipeline_, call.inputs, call.ranges, call.groups);
  }

 private:
  bool is_written(std::size_t range) const { return storage_[range]->kind == Kind::storage; }

  void match_parameters() {
    for (std::size_t index = 0; index < kernel_.parameters.size(); ++index)
      (is_value(kernel_.parameters[index]) ? values_ : ranges_).push_back(index);
    const Limits& limits = context_.limits();
    if (ranges_.size() != storage_.size())
      refuse_foreign(kernel_, "it binds ", storage_.size(), " storage buffers, not ", ranges_.size());
    if (ranges_.size() > limits.max_storage_buffers_per_shader_stage)
      refuse_foreign(kernel_, "it has ", ranges_.size(), " buffers, and WebGPU's maxStorageBuffersPerShaderStage is ",
                     limits.max_storage_buffers_per_shader_stage);
    if (const std::size_t members = uniform_ != nullptr ? uniform_->members.size() : 0; values_.size() != members)
      refuse_foreign(kernel_, "it has ", members, " uniform values, not ", values_.size());
    if (uniform_ != nullptr && uniform_->min_bytes > limits.max_uniform_buffer_binding_size)
      refuse_foreign(kernel_, "its uniform values take ", uniform_->min_bytes,
                     " bytes, and WebGPU's maxUniformBufferBindingSize is ", limits.max_uniform_buffer_binding_size);
    for (std::size_t i = 0; i < values_.size(); ++i)
      if (const std::uint32_t bytes = kernel_.parameters[values_[i]].bytes; bytes != uniform_->members[i].bytes)
        refuse_foreign(kernel_, "parameter ", values_[i] + 1, " has ", uniform_->members[i].bytes, " bytes, not ",
                       bytes);
  }

  Span checked_span(const backend::Launch& launch, std::size_t range, std::span<const Span> earlier) const {
    const std::size_t index = ranges_[range];
    const auto [start, bytes] = runtime::range_of(launch, kernel_.parameters[index]);
    if (bytes == 0) refuse_argument(kernel_, index, "is empty, and WebGPU binds no such buffer");
    if (const std::uint64_t least = storage_[range]->min_bytes; round_up(bytes, 4) < least)
      refuse_argument(kernel_, index, "has ", bytes, " bytes, and its variable needs ", least);
    if (start % binding_alignment != 0)
      refuse_argument(kernel_, index, "starts inside its buffer, and not at a multiple of ", binding_alignment,
                      " bytes");
    for (std::size_t other = 0; other < earlier.size(); ++other)
      if (is_written(range) && is_written(other) && start < earlier[other].start + earlier[other].bytes &&
          earlier[other].start < start + bytes)
        refuse_argument(kernel_, index, "overlaps argument ", ranges_[other] + 1, ", and both are read_write");
    return {start, round_up(bytes, 4)};
  }

  Context& context_;
  const image::Kernel& kernel_;
  const ShaderInterface interface_;
  const ShaderInterface::Variable* uniform_ = nullptr;
  std::vector<const ShaderInterface::Variable*> storage_;
  std::vector<std::size_t> ranges_, values_;  ///< indices of parameters
  Pipeline pipeline_ = Pipeline::none;
};

}  // namespace

std::unique_ptr<Launchable> make_foreign_program(Context& context, const image::Kernel& kernel,
                                                 const image::Variant& variant) {
  return std::make_unique<ForeignProgram>(context, kernel, variant);
}

}  // namespace weft::runtime::webgpu
