#include "runtime/backends/opencl/properties.hpp"

#include "contract/dispatch.hpp"
#include "runtime/core/hidden_features.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>

namespace weft::runtime::opencl {
namespace {

constexpr cl_uint nvidia_vendor_id = 0x10de;
/// Argument blocks too large for kernel parameters go through a buffer of this size, which every device can bind as
/// constant.
constexpr std::uint32_t max_argument_bytes = 64 << 10;
/// NVIDIA's compiler takes a few bytes of a group's local memory for itself.
constexpr std::uint32_t nvidia_reserved_shared_bytes = 128;

/// Queries a device. A property that the driver does not know reads as zero or empty.
class Query {
 public:
  Query(const Api& api, cl_device_id device)
      : api_(api), device_(device), extensions_(" " + text(CL_DEVICE_EXTENSIONS) + " ") {}

  std::string text(cl_device_info which) const { return query_text(api_.clGetDeviceInfo, device_, which); }

  template <class T> T value(cl_device_info which) const {
    T result = {};
    return query_succeeded(api_.clGetDeviceInfo(device_, which, sizeof result, &result, nullptr)) ? result : T{};
  }

  bool flag(cl_device_info which) const { return value<cl_bool>(which) != CL_FALSE; }
  bool has(std::string_view extension) const {
    return extensions_.find(concat(" ", extension, " ")) != std::string::npos;
  }

  /// Parses a version: 120 for "OpenCL 1.2 ..." or "OpenCL C 1.2 ...".
  std::uint32_t version(cl_device_info which) const {
    const std::string words = text(which);
    const char* const end = words.data() + words.size();
    std::uint32_t major = 0, minor = 0;
    const char* const dot =
        std::from_chars(words.data() + std::min(words.find_first_of("123456789"), words.size()), end, major).ptr;
    if (dot != end) std::from_chars(dot + 1, end, minor);
    return major * 100 + minor * 10;
  }

 private:
  const Api& api_;
  cl_device_id device_;
  std::string extensions_;
};

bool is_processor(const Query& query) {
  return (query.value<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

std::string find_defect(const Query& query) {
  if (!query.flag(CL_DEVICE_AVAILABLE)) return "is not available";
  if (!query.flag(CL_DEVICE_COMPILER_AVAILABLE)) return "has no compiler";
  if (query.version(CL_DEVICE_VERSION) < 120 || query.version(CL_DEVICE_OPENCL_C_VERSION) < 120)
    return "is older than OpenCL 1.2";
  if (!query.flag(CL_DEVICE_ENDIAN_LITTLE)) return "is big-endian";
  if (query.text(CL_DEVICE_PROFILE) != "FULL_PROFILE" && !query.has("cles_khr_int64")) return "has no 64-bit integers";
  return {};
}

std::uint64_t query_features(const Query& query) {
  const auto bit_if = [](bool present, feature kind) { return present ? detail::feature_bit(kind) : 0; };
  const auto floats = query.value<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
  // The extension alone lets a device round and flush denormals differently from the host. A processor's instructions
  // for half never flush, whatever its driver reports.
  const cl_device_fp_config exact = (is_processor(query) ? 0 : CL_FP_DENORM) | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  const bool has_half =
      query.has("cl_khr_fp16") && (query.value<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG) & exact) == exact;
  const bool has_doubles = query.has("cl_khr_fp64");
  const bool has_wide_atomics = query.has("cl_khr_int64_base_atomics") && query.has("cl_khr_int64_extended_atomics");
  return bit_if(has_doubles, feature::fp64) | bit_if(has_doubles, feature::exact_double_division) |
         bit_if(has_half, feature::fp16) | bit_if(has_wide_atomics, feature::int64_atomics) |
         bit_if(has_wide_atomics, feature::shared_int64_atomics) |
         bit_if((floats & (CL_FP_FMA | CL_FP_SOFT_FLOAT)) == CL_FP_FMA, feature::exact_fma) |
         bit_if((floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0, feature::exact_division) |
         bit_if(query.flag(CL_DEVICE_IMAGE_SUPPORT), feature::texture_units) |
         detail::feature_bit(feature::narrow_storage);
}

/// Returns the features that come with shared virtual memory.
std::uint64_t query_shared_memory_features(const Api& api, const Query& query) {
  if (api.clSVMAlloc == nullptr || query.version(CL_DEVICE_VERSION) < 200 ||
      query.value<cl_uint>(CL_DEVICE_ADDRESS_BITS) != 64)
    return 0;
  const auto kinds = query.value<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES);
  return ((kinds & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0 ? detail::feature_bit(feature::stored_pointers) : 0) |
         ((kinds & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0 ? detail::feature_bit(feature::unified_memory) : 0);
}

bool wants_spirv(std::string_view platform) {
  const char* const setting = std::getenv("WEFT_OPENCL_SPIRV");
  if (setting != nullptr && *setting != '\0') return *setting != '0';
  // rusticl rebuilds nested branches from SPIR-V's jumps, and its code is then wrong for some kernels with many of
  // them.
  return platform != "rusticl";
}

bool takes_spirv(const Api& api, const Query& query, std::string_view version) {
  // Specialisation constants came with OpenCL 2.2.
  return api.clSetProgramSpecializationConstant != nullptr && query.version(CL_DEVICE_VERSION) >= 220 &&
         query.value<cl_uint>(CL_DEVICE_ADDRESS_BITS) == 64 &&
         query.text(CL_DEVICE_IL_VERSION).find(concat("SPIR-V_", version)) != std::string::npos;
}

device_limits query_limits(const Query& query, bool nvidia) {
  const auto narrow = [](std::uint64_t size) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(size, INT32_MAX));
  };
  const auto threads = [&](std::uint64_t count) { return std::min(narrow(count), image::max_group_threads); };
  // There may be more than three axes.
  const auto axes = query.value<std::array<std::size_t, 16>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  return {.memory_bytes = query.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
          .compute_units = query.value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS),
          .subgroup_size = 1,
          .max_group_threads = threads(query.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)),
          .max_group_size = {threads(axes[0]), threads(axes[1]), threads(axes[2])},
          .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
          .max_shared_bytes =
              narrow(query.value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE)) - (nvidia ? nvidia_reserved_shared_bytes : 0),
          .max_argument_bytes = max_argument_bytes};
}

std::array<detail::abi::texture_size, 3> query_image_sizes(const Query& query) {
  const auto side = [&](cl_device_info which) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(query.value<std::size_t>(which), UINT32_MAX));
  };
  const std::uint32_t width = side(CL_DEVICE_IMAGE2D_MAX_WIDTH), height = side(CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  return {
      {{{width, height, 1}},
       {{width, height, side(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)}},
       {{side(CL_DEVICE_IMAGE3D_MAX_WIDTH), side(CL_DEVICE_IMAGE3D_MAX_HEIGHT), side(CL_DEVICE_IMAGE3D_MAX_DEPTH)}}}};
}

/// Before Volta, a warp's collectives would depend on how the driver's compiler arranges branches.
bool has_ptx_subgroups(const Query& query) {
  return query.has("cl_nv_device_attribute_query") && query.value<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 7;
}

std::uint32_t query_fixed_subgroup_size(const Query& query) {
  if (has_ptx_subgroups(query)) return query.value<cl_uint>(CL_DEVICE_WARP_SIZE_NV);
  if (!query.has("cl_khr_subgroup_shuffle") && !query.has("cl_intel_subgroups")) return 1;
  if (query.has("cl_intel_required_subgroup_size")) {
    const auto offered = query.value<std::array<std::size_t, 32>>(CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    // Every Intel GPU has 16, which leaves a thread more registers than 32.
    for (const std::uint32_t width : {16, 32, 8, 64, 4})
      if (std::ranges::count(offered, width) != 0) return width;
    return 1;
  }
  std::size_t width = 1;
  // A processor's subgroups all have the width of its vectors.
  if (const auto count = query.value<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS); is_processor(query) && count != 0)
    width = query.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE) / count;
  if (query.has("cl_amd_device_attribute_query")) width = query.value<cl_uint>(CL_DEVICE_WAVEFRONT_WIDTH_AMD);
  return std::has_single_bit(width) && width <= 64 ? width : 1;
}

std::string query_subgroup_language(const Query& query) {
  const std::uint32_t version = query.version(CL_DEVICE_VERSION);
  if (version < 200 || !query.has("cl_khr_subgroup_shuffle")) return "-cl-std=CL1.2";
  return concat("-cl-std=", version < 300 ? "CL2.0" : "CL3.0", " -cl-uniform-work-group-size");
}

}  // namespace

Properties query_properties(const Api& api, cl_platform_id platform, cl_device_id device) {
  const Query query(api, device);
  const auto type = query.value<cl_device_type>(CL_DEVICE_TYPE);
  const bool software = is_processor(query);
  const bool nvidia = query.value<cl_uint>(CL_DEVICE_VENDOR_ID) == nvidia_vendor_id;
  const std::string model = query.text(CL_DEVICE_NAME);
  const std::uint32_t version = query.version(CL_DEVICE_OPENCL_C_VERSION);
  const auto platform_text = [&](cl_platform_info which) { return query_text(api.clGetPlatformInfo, platform, which); };
  // On PoCL's CPU device, each subgroup operation is a barrier of the whole group, and even the probe would be
  // undefined.
  const bool moves_in_lockstep = software && platform_text(CL_PLATFORM_NAME) == "Portable Computing Language";
  // PoCL 3.1 misreads layers and `half` texels, and 7.1 reports images but cannot compile a read of one.
  const std::uint64_t faulty = moves_in_lockstep ? detail::feature_bit(feature::texture_units) : 0;
  // NVIDIA's driver has shared virtual memory too, but loses the device when a buffer of 20 GB is made of it.
  const std::uint64_t shared_memory = nvidia ? 0 : query_shared_memory_features(api, query);
  const int gpu_rank = query.flag(CL_DEVICE_HOST_UNIFIED_MEMORY) ? 1 : 0;
  const int other_rank = software ? 3 : 2;
  return {
      .platform = platform,
      .device = device,
      .description = {.model = model,
                      .architecture = concat("opencl", version / 100, ".", version % 100 / 10),
                      .version = version,
                      // Features also choose the build options, so they must be hidden here too.
                      .features = (query_features(query) | shared_memory) & ~faulty & ~hidden_features(),
                      .limits = query_limits(query, nvidia),
                      .software = software,
                      .driver = query.text(CL_DRIVER_VERSION),
                      // This alignment lets any buffer be passed to a foreign kernel as a sub-buffer.
                      .alignment = std::max<std::size_t>(query.value<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
                                                         detail::abi::buffer_alignment)},
      .defect = find_defect(query),
      .identity = concat(platform_text(CL_PLATFORM_NAME), "\n", platform_text(CL_PLATFORM_VERSION), "\n", model, "\n",
                         query.text(CL_DEVICE_VERSION), "\n", query.text(CL_DRIVER_VERSION)),
      .rank = (type & CL_DEVICE_TYPE_GPU) != 0 ? gpu_rank : other_rank,
      .max_buffer_bytes = query.value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .max_parameter_bytes = query.value<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE),
      .address_bits = query.value<cl_uint>(CL_DEVICE_ADDRESS_BITS),
      .nvidia = nvidia,
      .has_priorities = query.has("cl_khr_priority_hints") && query.has("cl_khr_create_command_queue"),
      .lockstep = moves_in_lockstep,
      .takes_spirv = wants_spirv(platform_text(CL_PLATFORM_NAME)) && takes_spirv(api, query, "1.2"),
      .takes_spirv_subgroups =
          takes_spirv(api, query, "1.3") && query.has("cl_khr_subgroup_shuffle") && query.has("cl_khr_subgroup_ballot"),
      .max_image_sizes = query_image_sizes(query),
      .max_samplers = query.value<cl_uint>(CL_DEVICE_MAX_SAMPLERS),
      .fixed_subgroup_size = moves_in_lockstep ? 1 : query_fixed_subgroup_size(query),
      .has_several_subgroup_sizes = query.has("cl_intel_required_subgroup_size"),
      .has_ptx_subgroups = has_ptx_subgroups(query),
      .subgroup_language = query_subgroup_language(query),
  };
}

}  // namespace weft::runtime::opencl
