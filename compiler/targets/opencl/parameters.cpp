#include "compiler/targets/opencl/parameters.hpp"

#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/textures.hpp"
#include "contract/dispatch.hpp"
#include "contract/report.hpp"

namespace weft::compiler {
namespace {

using Kind = KernelParameter::Kind;

/// Half of what every device allows for all of a kernel's parameters.
constexpr std::uint32_t max_bytes_by_value = 512;

KernelParameter buffer_parameter(Value& binding, const Usage& usage) {
  const BindingSource source = source_of(binding);
  const Kind kind = source.holder == ObjectKind::arguments                     ? Kind::slot
                    : source.offset == offsetof(image::LaunchContext, failure) ? Kind::failure
                                                                               : Kind::output;
  return {.kind = kind,
          .offset = source.offset,
          .object = &binding,
          .is_written = usage.written,
          .is_restricted = usage.invariant};
}

std::optional<KernelParameter> parameter_for(Value* object, const Usage& usage, std::uint64_t argument_bytes) {
  const auto table = [&](Kind kind) { return KernelParameter{.kind = kind, .object = object, .is_restricted = true}; };
  const auto by_value = [&](Kind kind, std::uint64_t bytes) {
    return KernelParameter{.kind = kind, .object = object, .bytes = alignTo(bytes, 8)};
  };
  if (object == nullptr) return table(Kind::ranges);
  switch (kind_of(*object)) {
    case ObjectKind::arguments:
      if (usage.indexed || argument_bytes > max_bytes_by_value) return table(Kind::argument_buffer);
      return by_value(Kind::arguments, argument_bytes);
    case ObjectKind::context: return by_value(Kind::context, sizeof(image::DispatchContext));
    case ObjectKind::constants: return table(Kind::constants);
    case ObjectKind::dynamic_shared: return KernelParameter{.kind = Kind::dynamic_shared, .object = object};
    case ObjectKind::subgroup_arrays: return KernelParameter{.kind = Kind::subgroup_arrays, .object = object};
    case ObjectKind::binding: return buffer_parameter(*object, usage);
    default: return std::nullopt;
  }
}

Kind image_kind(const CallInst& access) {
  constexpr Kind by_shape[] = {Kind::image, Kind::layers, Kind::volume};
  return by_shape[static_cast<int>(texture_type_of(access).shape)];
}

std::uint32_t slot_of(const CallInst& access) { return constant_argument(access, texture_operand::native); }

const KernelParameter* find_parameter(ArrayRef<KernelParameter> parameters, Kind kind, std::uint32_t offset) {
  return find_if(parameters, [&](const KernelParameter& each) { return each.kind == kind && each.offset == offset; });
}

}  // namespace

SmallVector<KernelParameter> kernel_parameters(Module& module) {
  SmallVector<KernelParameter> parameters;
  const std::uint64_t argument_bytes = load_facts<KernelInfo>(module).argument_bytes;
  for (const auto& [object, usage] : global_objects(module))
    if (const std::optional<KernelParameter> parameter = parameter_for(object, usage, argument_bytes))
      parameters.push_back(*parameter);
  for (const CallInst* access : texture_accesses(entry_of(module)))
    for (const Kind kind : {image_kind(*access), Kind::sampler})
      if (find_parameter(parameters, kind, slot_of(*access)) == parameters.end())
        parameters.push_back({kind, slot_of(*access)});
  return parameters;
}

const KernelParameter& image_of(const CallInst& access, ArrayRef<KernelParameter> parameters) {
  return *find_parameter(parameters, image_kind(access), slot_of(access));
}

const KernelParameter& sampler_of(const CallInst& access, ArrayRef<KernelParameter> parameters) {
  return *find_parameter(parameters, Kind::sampler, slot_of(access));
}

}  // namespace weft::compiler
