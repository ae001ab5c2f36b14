#include "compiler/targets/metal/dialect.hpp"

namespace weft::compiler {
namespace {

static_assert(image::virtual_range_bits == 40 && image::metal_range_index_bits == 16 &&
                  image::MetalProgram::subgroup_size_index == 0,
              "the texts below spell these out");

constexpr StringLiteral heading = R"(#include <metal_stdlib>
using namespace metal;
#pragma STDC FP_CONTRACT OFF
)";

struct Definition {
  StringLiteral name, text;
};

// Each uses only earlier ones. A subgroup is an aligned part of a SIMD-group, whose width may differ between pipelines.
constexpr Definition definitions[] = {
    {"weft_same_range", R"(static bool weft_same_range(constant uchar* arguments, uint a, uint b) {
  return *(constant const any_ulong*)(arguments + a) >> 40 == *(constant const any_ulong*)(arguments + b) >> 40;
}
)"},
    {"Range*", "struct Range { device uchar* start; };\n"},
    {"weft_range_start", R"(static device uchar* weft_range_start(constant Range* ranges, ulong address) {
  return ranges[(uint)(address >> 40) & 0xffffu].start;
}
)"},
    {"weft_locate", R"(static device uchar* weft_locate(constant Range* ranges, ulong address) {
  return weft_range_start(ranges, address) + (address & 0xfffffffffful);
}
)"},
    {"weft_subgroup_size", "constant uint weft_subgroup_size [[function_constant(0)]];\n"},
    {"weft_shuffle", R"(static uint weft_shuffle(uint word, uint from, uint simd_lane) {
  return simd_shuffle(word, (ushort)((simd_lane & ~(weft_subgroup_size - 1u)) | from));
}
)"},
    {"weft_ballot", R"(static ulong weft_ballot(bool flag, uint simd_lane) {
  const ulong votes = (simd_vote::vote_t)simd_ballot(flag);
  return (votes >> (simd_lane & ~(weft_subgroup_size - 1u))) & (~0ul >> (64u - weft_subgroup_size));
}
)"},
    {"weft_multiply",
     R"(static float2 weft_multiply(uint2 left, uint2 right, uint2 sum) {
  simdgroup_float8x8 a, b, c, d;
  reinterpret_cast<thread float2&>(a.thread_elements()) = as_type<float2>(left);
  reinterpret_cast<thread float2&>(b.thread_elements()) = as_type<float2>(right);
  reinterpret_cast<thread float2&>(c.thread_elements()) = as_type<float2>(sum);
  simdgroup_multiply_accumulate(d, a, b, c);
  return reinterpret_cast<thread float2&>(d.thread_elements());
}
)"},
    {"weft_compare_exchange",
     R"(template <class Pointer> static uint weft_compare_exchange(Pointer word, uint expected, uint desired) {
  uint seen = expected;
  while (!atomic_compare_exchange_weak_explicit(word, &seen, desired, memory_order_relaxed, memory_order_relaxed))
    if (seen != expected) break;
  return seen;
}
)"},
};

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

std::string MetalDialect::marker(Marker marker, ArrayRef<std::string> arguments) const {
  switch (marker) {
    case Marker::local_id: return along("local_id", arguments[0]);
    case Marker::group_id: return along("group_id", arguments[0]);
    case Marker::group_size: return along("group_size", arguments[0]);
    case Marker::subgroup_size: return "weft_subgroup_size";
    case Marker::subgroup_lane: return "(simd_lane & (weft_subgroup_size - 1u))";
    case Marker::shuffle: return "weft_shuffle(" + arguments[0] + ", " + arguments[1] + ", simd_lane)";
    case Marker::ballot: return "weft_ballot(" + arguments[0] + ", simd_lane)";
    case Marker::multiply_matrices:
      return formatv("product = weft_multiply(uint2({0}, {1}), uint2({2}, {3}), uint2({4}, {5}))", arguments[2],
                     arguments[3], arguments[10], arguments[11], arguments[18], arguments[19]);
    case Marker::matrix_word: return "as_type<uint>(" + along("product", arguments[0]) + ")";
    case Marker::subgroup_barrier: return "simdgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup)";
    case Marker::barrier: return "threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup)";
    default: llvm_unreachable("an earlier pass removes this marker");
  }
}

std::string MetalDialect::atomic(const Instruction& access, StringRef bytes, ArrayRef<std::string> operands) const {
  const Value* const object = location_of(access).object;
  if (interface_.is_constant(object)) return ("*(constant const any_uint*)" + bytes).str();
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
  if (isa<AtomicCmpXchgInst>(access))
    return "weft_compare_exchange(" + pointer_to("uint") + ", " + join(operands, ", ") + ")";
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

std::string MetalDialect::prelude(StringRef code) {
  std::string text;
  for (const Definition& definition : reverse(definitions))
    if (code.contains(definition.name) || StringRef(text).contains(definition.name)) text.insert(0, definition.text);
  return heading.str() + alias_types(text + code.str()) + text;
}

}  // namespace weft::compiler
