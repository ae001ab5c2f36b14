#include "compiler/targets/opencl/dialect.hpp"

#include <weft/target.hpp>

namespace weft::compiler {
namespace {

constexpr StringLiteral multiply_add_macro = R"(#if WEFT_FAST_FMA
#define weft_mad(a, b, c) fma(a, b, c)
#else
#define weft_mad(a, b, c) ((a) * (b) + (c))
#endif
)";

// OpenCL 1.2's own fence need only order a group's accesses, and on NVIDIA that is all it does.
constexpr StringLiteral fence_macro = R"(#if defined(__NV_CL_C_VERSION)
#define weft_fence() asm volatile("membar.gl;" ::: "memory")
#elif defined(__clang__)
#define weft_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define weft_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
)";

constexpr StringLiteral group_fence_macro = R"(#if defined(__clang__) && !defined(__NV_CL_C_VERSION)
#define weft_group_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define weft_group_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
)";

// PoCL adds barriers to a loop that it takes to be the same for all threads, and is sometimes wrong about that.
constexpr StringLiteral true_macro = R"(#ifdef WEFT_LOCKSTEP
#define weft_true (get_local_id(0) < get_local_size(0))
#else
#define weft_true true
#endif
)";

// PoCL gives each thread its own copy of a variable that all threads set before they read it, unless its address
// varies.
constexpr StringLiteral shared_macro = R"(#ifdef WEFT_LOCKSTEP
#define weft_shared(start) (start + get_global_offset(0))
#else
#define weft_shared(start) start
#endif
)";

constexpr StringLiteral subgroup_macros = R"(#if WEFT_SUBGROUP_SIZE == 1
#define weft_subgroup_lane() 0u
#define weft_subgroup_barrier()
#define weft_subgroup_shuffle(word, lane) (word)
#define weft_subgroup_ballot(flag) ((flag) ? 1ul : 0ul)
#else
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define weft_subgroup_lane() get_sub_group_local_id()
#define weft_subgroup_barrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#ifdef cl_khr_subgroup_shuffle
#define weft_subgroup_shuffle(word, lane) sub_group_shuffle(word, lane)
#else
#define weft_subgroup_shuffle(word, lane) intel_sub_group_shuffle(word, lane)
#endif
#define weft_subgroup_ballot(flag) sub_group_reduce_add((flag) ? 1ul << get_sub_group_local_id() : 0ul)
#endif
#if WEFT_SUBGROUP_SIZE > 1 && defined(cl_intel_required_subgroup_size)
#define weft_subgroup_attribute __attribute__((intel_reqd_sub_group_size(WEFT_SUBGROUP_SIZE)))
#else
#define weft_subgroup_attribute
#endif
)";

}  // namespace

StringRef OpenClDialect::qualifier(const Value* object) const {
  const ObjectKind kind = kind_of(*object);
  if (is_shared(kind)) return "local ";
  const bool in_buffer = kind == ObjectKind::binding || kind == ObjectKind::constants ||
                         (kind == ObjectKind::arguments && arguments_in_buffer_);
  return in_buffer ? "global " : "";
}

std::string OpenClDialect::marker(Marker marker, ArrayRef<std::string> arguments) const {
  switch (marker) {
    case Marker::local_id: return "(uint)get_local_id(" + arguments[0] + ")";
    case Marker::group_id: return "(uint)get_group_id(" + arguments[0] + ")";
    case Marker::group_size: return "(uint)get_local_size(" + arguments[0] + ")";
    case Marker::hidden_zero: return "(uint)get_global_offset(0)";
    case Marker::subgroup_size: return "(uint)WEFT_SUBGROUP_SIZE";
    case Marker::subgroup_lane: return "weft_subgroup_lane()";
    case Marker::shuffle: return "weft_subgroup_shuffle(" + arguments[0] + ", " + arguments[1] + ")";
    case Marker::ballot: return "weft_subgroup_ballot(" + arguments[0] + ")";
    case Marker::subgroup_barrier: return "weft_subgroup_barrier()";
    case Marker::barrier: return "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";
    default: llvm_unreachable("an earlier pass removes this marker");
  }
}

std::string OpenClDialect::atomic(const Instruction& access, StringRef bytes, ArrayRef<std::string> operands) const {
  const std::string type = c_type(accessed_type(access));
  const auto pointer_to = [&](StringRef pointee) {
    return formatv("(volatile {0}{1}*){2}", qualifier(location_of(access).object), pointee, bytes).str();
  };
  const std::string pointer = pointer_to("any_" + type);
  // A volatile load of a word is atomic everywhere, and OpenCL 1.2 has no other.
  if (isa<LoadInst>(access)) return "*" + pointer;
  const StringRef family = type == "ulong" ? "atom_" : "atomic_";
  const auto* const update = dyn_cast<AtomicRMWInst>(&access);
  StringRef name = update != nullptr        ? AtomicRMWInst::getOperationName(update->getOperation())
                   : isa<StoreInst>(access) ? "xchg"
                                            : "cmpxchg";
  if (name == "min" || name == "max")
    return formatv("({0}){1}{2}({3}, ({4})({5}))", type, family, name, pointer_to(type.substr(1)), type.substr(1),
                   operands[0]);
  name.consume_front("u");
  return formatv("{0}{1}({2}, {3})", family, name, pointer, join(operands, ", "));
}

std::string OpenClDialect::prelude(StringRef code, std::uint64_t features) {
  using weft::detail::feature_bit;
  std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
  if ((features & feature_bit(feature::fp64)) != 0) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  if ((features & feature_bit(feature::fp16)) != 0) text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  if ((features & feature_bit(feature::int64_atomics)) != 0)
    text +=
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n#pragma OPENCL EXTENSION "
        "cl_khr_int64_extended_atomics : enable\n";
  text += alias_types(code);
  if (code.contains("weft_mad(")) text += multiply_add_macro;
  if (code.contains("weft_fence(")) text += fence_macro;
  if (code.contains("weft_group_fence(")) text += group_fence_macro;
  if (code.contains("weft_true")) text += true_macro;
  if (code.contains("weft_shared(")) text += shared_macro;
  if (code.contains("weft_subgroup_")) text += subgroup_macros;
  return text;
}

}  // namespace weft::compiler
