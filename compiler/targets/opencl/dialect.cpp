#include "compiler/targets/opencl/dialect.hpp"

#include "compiler/ir/objects.hpp"
#include "compiler/ir/textures.hpp"
#include "compiler/targets/opencl/workarounds/source.hpp"

#include <weft/contract/target.hpp>

namespace weft::compiler {
namespace {

constexpr Definition multiply_add_macro{R"(#if WEFT_FAST_FMA
#define weft_mad(a, b, c) fma(a, b, c)
#else
#define weft_mad(a, b, c) ((a) * (b) + (c))
#endif
)"};

// OpenCL 1.2's own fence need only order a group's accesses, and on NVIDIA that is all it does.
constexpr Definition fence_macro{R"(#if defined(__NV_CL_C_VERSION)
#define weft_fence() asm volatile("membar.gl;" ::: "memory")
#elif defined(__clang__)
#define weft_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define weft_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
)"};

constexpr Definition group_fence_macro{R"(#if defined(__clang__) && !defined(__NV_CL_C_VERSION)
#define weft_group_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define weft_group_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
)"};

static_assert(image::virtual_range_bits == 40 && image::range_index_bits == 16, "the text below spells these out");

constexpr Definition locate_function{R"(static global uchar* weft_locate(global const ulong* ranges, ulong address) {
  return (global uchar*)(ranges[(uint)(address >> 40) & 0xffffu] + (address & 0xfffffffffful));
}
)"};

constexpr Definition subgroup_macros{R"(#if WEFT_SUBGROUP_SIZE == 1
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
)"};

}  // namespace

StringRef OpenClDialect::qualifier(const Value* object) const {
  if (object == nullptr) return "global ";
  const ObjectKind kind = kind_of(*object);
  if (is_shared(kind)) return "local ";
  const auto is_argument_buffer = [](const KernelParameter& each) {
    return each.kind == KernelParameter::Kind::argument_buffer;
  };
  const bool in_buffer = kind == ObjectKind::binding || kind == ObjectKind::constants ||
                         (kind == ObjectKind::arguments && any_of(parameters_, is_argument_buffer));
  return in_buffer ? "global " : "";
}

std::string OpenClDialect::locate(StringRef address) const {
  prelude.use(locate_function);
  return ("weft_locate(ranges, " + address + ")").str();
}

std::string OpenClDialect::fence(bool whole_device) const {
  prelude.use(whole_device ? fence_macro : group_fence_macro);
  return whole_device ? "weft_fence()" : "weft_group_fence()";
}

StringRef OpenClDialect::independent_loop() const {
  prelude.use(true_macro);
  return "while (weft_true)";
}

std::string OpenClDialect::forget(StringRef variable) const {
  prelude.use(forget_macro);
  return ("weft_forget(" + variable + ");").str();
}

std::string OpenClDialect::multiply_add(ArrayRef<std::string> operands) const {
  prelude.use(multiply_add_macro);
  return "weft_mad(" + join(operands, ", ") + ")";
}

bool OpenClDialect::uses_subgroups() const { return prelude.uses(subgroup_macros); }

std::string OpenClDialect::builtin(Builtin builtin, ArrayRef<std::string> arguments) const {
  if (is_contained({Builtin::subgroup_lane, Builtin::shuffle, Builtin::ballot, Builtin::subgroup_barrier}, builtin))
    prelude.use(subgroup_macros);
  switch (builtin) {
    case Builtin::local_id: return "(uint)get_local_id(" + arguments[0] + ")";
    case Builtin::group_id: return "(uint)get_group_id(" + arguments[0] + ")";
    case Builtin::group_size: return "(uint)get_local_size(" + arguments[0] + ")";
    case Builtin::has_software_textures: return "true";
    case Builtin::opaque_zero: return "(uint)get_global_offset(0)";
    case Builtin::subgroup_size: return "(uint)WEFT_SUBGROUP_SIZE";
    case Builtin::subgroup_lane: return "weft_subgroup_lane()";
    case Builtin::shuffle: return "weft_subgroup_shuffle(" + arguments[0] + ", " + arguments[1] + ")";
    case Builtin::ballot: return "weft_subgroup_ballot(" + arguments[0] + ")";
    case Builtin::subgroup_barrier: return "weft_subgroup_barrier()";
    case Builtin::barrier: return "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";
    default: reportFatalInternalError("weft: the language lacks a builtin, which is a bug in Weft");
  }
}

std::string name_of(const KernelParameter& parameter) {
  using enum KernelParameter::Kind;
  const std::string offset = utostr(parameter.offset);
  switch (parameter.kind) {
    case arguments:
    case argument_buffer: return "arguments";
    case context: return "context";
    case slot: return "buffer" + offset;
    case failure: return "failure";
    case output: return "output";
    case constants: return "constants";
    case dynamic_shared: return "dynamic_shared";
    case subgroup_arrays: return "subgroup_arrays";
    case image: return "image" + offset;
    case layers: return "layers" + offset;
    case volume: return "volume" + offset;
    case sampler: return "sampler" + offset;
    case ranges: break;
  }
  return "ranges";
}

// A texture with several levels is in software, so the level is ignored.
std::string OpenClDialect::texture_access(const CallInst& access, function_ref<std::string(unsigned)> operand) const {
  const auto [format, shape] = texture_type_of(access);
  std::string position = operand(texture_operand::x) + ", " + operand(texture_operand::y);
  if (shape == texture_shape::layers) position += ", (float)" + operand(texture_operand::layer) + ", 0.0f";
  if (shape == texture_shape::volume) position += ", " + operand(texture_operand::z) + ", 0.0f";
  const StringRef type = !format.is_integer() ? "f" : format.kind == channel_kind::signed_integer ? "i" : "ui";
  return formatv("as_uint4(read_image{0}({1}, {2}, (float{3})({4})))", type, name_of(image_of(access, parameters_)),
                 name_of(sampler_of(access, parameters_)), shape == texture_shape::plane ? 2 : 4, position);
}

std::string OpenClDialect::atomic(const Instruction& access, StringRef bytes, ArrayRef<std::string> operands) const {
  const std::string type = c_type(accessed_type(access));
  const auto pointer_to = [&](StringRef pointee) {
    return formatv("(volatile {0}{1}*){2}", qualifier(location_of(access).object), pointee, bytes).str();
  };
  const auto pointer = [&] { return pointer_to(prelude.alias(type)); };
  // A volatile load of a word is atomic everywhere, and OpenCL 1.2 has no other.
  if (isa<LoadInst>(access)) return "*" + pointer();
  const StringRef family = type == "ulong" ? "atom_" : "atomic_";
  const auto* const update = dyn_cast<AtomicRMWInst>(&access);
  StringRef name = update != nullptr        ? AtomicRMWInst::getOperationName(update->getOperation())
                   : isa<StoreInst>(access) ? "xchg"
                                            : "cmpxchg";
  if (name == "min" || name == "max")
    return formatv("({0}){1}{2}({3}, ({4})({5}))", type, family, name, pointer_to(type.substr(1)), type.substr(1),
                   operands[0]);
  name.consume_front("u");
  return formatv("{0}{1}({2}, {3})", family, name, pointer(), join(operands, ", "));
}

std::string OpenClDialect::print_prelude(std::uint64_t features) const {
  using weft::detail::feature_bit;
  std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
  if ((features & feature_bit(feature::fp64)) != 0) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  if ((features & feature_bit(feature::fp16)) != 0) text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  if ((features & feature_bit(feature::int64_atomics)) != 0)
    text +=
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n#pragma OPENCL EXTENSION "
        "cl_khr_int64_extended_atomics : enable\n";
  return text + prelude.print({&multiply_add_macro, &fence_macro, &group_fence_macro, &true_macro, &forget_macro,
                               &shared_macro, &locate_function, &subgroup_macros});
}

}  // namespace weft::compiler
