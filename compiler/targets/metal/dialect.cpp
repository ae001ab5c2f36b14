#include "compiler/targets/metal/dialect.hpp"

#include "compiler/ir/objects.hpp"
#include "compiler/ir/textures.hpp"
#include "compiler/targets/metal/definitions.hpp"

namespace weft::compiler {
namespace {

constexpr StringLiteral heading = R"(#include <metal_stdlib>
using namespace metal;
#pragma STDC FP_CONTRACT OFF
)";

std::string along(StringRef vector, StringRef axis) {
  const bool is_known = is_contained({"0u", "1u", "2u"}, axis);
  return is_known ? vector.str() + '.' + "xyz"[axis[0] - '0'] : (vector + "[" + axis + "]").str();
}

}  // namespace

StringRef MetalDialect::qualifier(const Value* object) const {
  if (interface_.is_constant(object)) return "constant ";
  const ObjectKind kind = object == nullptr ? ObjectKind::binding : kind_of(*object);
  if (kind != ObjectKind::binding) return is_shared(kind) ? "threadgroup " : "thread ";
  return coherent_ ? "coherent(device) device " : "device ";
}

std::string MetalDialect::builtin(Builtin builtin, ArrayRef<std::string> arguments) const {
  if (builtin == Builtin::subgroup_size || builtin == Builtin::subgroup_lane) prelude.use(subgroup_size_definition);
  if (builtin == Builtin::shuffle) prelude.use(shuffle_definition);
  if (builtin == Builtin::ballot) prelude.use(ballot_definition);
  if (builtin == Builtin::multiply_matrices) prelude.use(multiply_definition);
  switch (builtin) {
    case Builtin::local_id: return along("local_id", arguments[0]);
    case Builtin::group_id: return along("group_id", arguments[0]);
    case Builtin::group_size: return along("group_size", arguments[0]);
    case Builtin::subgroup_size: return "weft_subgroup_size";
    case Builtin::subgroup_lane: return "(simd_lane & (weft_subgroup_size - 1u))";
    case Builtin::shuffle: return "weft_shuffle(" + arguments[0] + ", " + arguments[1] + ", simd_lane)";
    case Builtin::ballot: return "weft_ballot(" + arguments[0] + ", simd_lane)";
    case Builtin::multiply_matrices:
      return formatv("product = weft_multiply(uint2({0}, {1}), uint2({2}, {3}), uint2({4}, {5}))", arguments[2],
                     arguments[3], arguments[10], arguments[11], arguments[18], arguments[19]);
    case Builtin::matrix_word: return "as_type<uint>(" + along("product", arguments[0]) + ")";
    case Builtin::has_software_textures: return "true";
    case Builtin::subgroup_barrier: return "simdgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup)";
    case Builtin::barrier: return "threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup)";
    default: reportFatalInternalError("weft: the language lacks a builtin, which is a bug in Weft");
  }
}

std::string MetalDialect::texture_access(const CallInst& access, function_ref<std::string(unsigned)> operand) const {
  prelude.use(sample_definition);
  const auto [format, shape] = texture_type_of(access);
  const std::string x_and_y = operand(texture_operand::x) + ", " + operand(texture_operand::y);
  std::string position = shape == texture_shape::volume ? "float3(" + x_and_y + ", " + operand(texture_operand::z) + ")"
                                                        : "float2(" + x_and_y + ")";
  if (shape == texture_shape::layers) position += ", " + operand(texture_operand::layer);
  constexpr StringLiteral by_shape[] = {"texture2d", "texture2d_array", "texture3d"};
  const StringRef channel = !format.is_integer()                          ? "float"
                            : format.kind == channel_kind::signed_integer ? "int"
                                                                          : "uint";
  // The level is 0 for an access that has none.
  return formatv("weft_sample<{0}<{1}>>(textures, {2}, {3}, level({4}))", by_shape[static_cast<int>(shape)], channel,
                 operand(texture_operand::native), position, operand(texture_operand::level));
}

std::string MetalDialect::atomic(const Instruction& access, StringRef bytes, ArrayRef<std::string> operands) const {
  const Value* const object = location_of(access).object;
  if (interface_.is_constant(object)) return formatv("*(constant const {0}*){1}", prelude.alias("uint"), bytes);
  const auto pointer_to = [&](StringRef type) {
    const bool in_group = object != nullptr && is_shared(kind_of(*object));
    return formatv("({0} atomic_{1}*){2}", in_group ? "threadgroup" : "device", type, bytes).str();
  };
  const auto call = [&](const Twine& name, StringRef type, const std::string& operand) {
    return formatv("atomic_{0}_explicit({1}, {2}memory_order_relaxed)", name.str(), pointer_to(type),
                   operand.empty() ? "" : operand + ", ")
        .str();
  };
  if (isa<LoadInst>(access)) return call("load", "uint", "");
  if (isa<StoreInst>(access)) return call("store", "uint", operands[0]);
  if (isa<AtomicCmpXchgInst>(access)) {
    prelude.use(compare_exchange_definition);
    return "weft_compare_exchange(" + pointer_to("uint") + ", " + join(operands, ", ") + ")";
  }
  StringRef name = AtomicRMWInst::getOperationName(cast<AtomicRMWInst>(access).getOperation());
  if (name == "xchg") return call("exchange", "uint", operands[0]);
  if (name == "fadd") return call("fetch_add", "float", operands[0]);
  if (name == "min" || name == "max") return "(uint)" + call("fetch_" + name, "int", "(int)(" + operands[0] + ")");
  name.consume_front("u");
  return call("fetch_" + name, "uint", operands[0]);
}

std::string MetalDialect::fence(bool whole_device) const {
  return formatv("atomic_thread_fence(mem_flags::mem_device | mem_flags::mem_threadgroup, memory_order_seq_cst, {0})",
                 whole_device ? "thread_scope_device" : "thread_scope_threadgroup");
}

std::string MetalDialect::locate(StringRef address) const {
  prelude.use(locate_definition);
  return ("weft_locate(ranges, " + address + ")").str();
}

std::string MetalDialect::print_prelude() const { return heading.str() + prelude.print(metal_definitions); }

}  // namespace weft::compiler
