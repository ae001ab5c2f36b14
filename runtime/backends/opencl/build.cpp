#include "runtime/backends/opencl/build.hpp"

#include "runtime/core/message.hpp"
#include "runtime/os/disk_cache.hpp"

#include <algorithm>

namespace weft::runtime::opencl {
namespace {

/// The subgroup functions that `image::OpenClProgram` lists. A mask may name lanes that hold no thread.
constexpr const char* ptx_subgroups = R"(
static uint weft_ptx_lane(void) {
  uint lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}
static uint weft_ptx_shuffle(uint word, uint lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
  return word;
}
static ulong weft_ptx_ballot(uint flag) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; }" : "+r"(flag));
  return flag;
}
#define get_sub_group_local_id weft_ptx_lane
#define intel_sub_group_shuffle weft_ptx_shuffle
#define sub_group_reduce_add(own_bit) weft_ptx_ballot((own_bit) != 0)
#define sub_group_barrier(spaces) asm volatile("bar.warp.sync -1;" ::: "memory")
)";

cl_int build(const Context& context, cl_program program, const std::string& options) {
  return context.api().clBuildProgram(program, 1, &context.properties().device, options.c_str(), nullptr, nullptr);
}

/// Builds a kernel from a cached binary. Returns null if the driver rejects the binary.
Owned<cl_kernel> kernel_from_binary(const Context& context, std::string_view binary, const std::string& options) {
  const Api& api = context.api();
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const Owned<cl_program> program = api.own(api.clCreateProgramWithBinary(
      context.handle(), 1, &context.properties().device, &size, &bytes, nullptr, nullptr));
  if (!program || build(context, program.get(), options) != CL_SUCCESS) return {};
  return api.own(api.clCreateKernel(program.get(), image::entry_symbol, nullptr));
}

/// Returns a program's binary. Empty if the driver provides none.
std::string binary_of(const Api& api, cl_program program) {
  std::size_t size = 0;
  if (api.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS) return {};
  std::string binary(size, '\0');
  char* bytes = binary.data();
  const cl_int result =
      api.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr);
  return result == CL_SUCCESS ? binary : std::string();
}

/// Returns the kernel of the program that `create` makes, or of the binary that an earlier one left under `key`.
Owned<cl_kernel> build_cached(const Context& context, std::string_view name, const DiskCache::Key& key,
                              const std::string& options, const std::function<Owned<cl_program>()>& create) {
  const Api& api = context.api();
  const DiskCache cache;
  if (const std::optional<std::string> binary = cache.load(key))
    if (Owned<cl_kernel> kernel = kernel_from_binary(context, *binary, options)) return kernel;

  const Owned<cl_program> program = create();
  build_or_throw(context, program.get(), name, options);
  // Asking for the binary makes some drivers compile once more.
  if (cache.enabled())
    if (const std::string binary = binary_of(api, program.get()); !binary.empty()) cache.store(key, binary);

  cl_int result = CL_SUCCESS;
  Owned<cl_kernel> kernel = api.own(api.clCreateKernel(program.get(), image::entry_symbol, &result));
  if (result != CL_SUCCESS) context.raise(result, concat("load kernel ", name));
  return kernel;
}

const char* division_option(const Properties& properties) {
  return properties.has(feature::exact_division) ? " -cl-fp32-correctly-rounded-divide-sqrt" : "";
}

/// Passes on `Variant::resident_groups`, which only NVIDIA's compiler can be told.
std::string register_option(const Properties& properties, const image::Variant& variant) {
  constexpr std::uint32_t registers_per_unit = 1 << 16, granule = 8, least = 32;
  const auto [x, y, z] = variant.fixed_group_size;
  const std::uint32_t threads = variant.resident_groups * round_up(x * y * z, 32);
  if (!properties.nvidia || threads == 0) return "";
  return concat(" -cl-nv-maxrregcount=", std::clamp(registers_per_unit / threads / granule * granule, least, 255U));
}

bool suits_spirv(const Properties& properties, const image::OpenClProgram& program) {
  if (program.spirv.empty() || !properties.takes_spirv) return false;
  const bool must_ask_for_width =
      properties.has_several_subgroup_sizes && properties.description.limits.subgroup_size > 1;
  return !program.has_subgroup_operations || (properties.takes_spirv_subgroups && !must_ask_for_width);
}

cl_uint value_of(image::OpenClSetting setting, const Properties& properties) {
  switch (setting) {
    case image::OpenClSetting::subgroup_size: return properties.description.limits.subgroup_size;
    case image::OpenClSetting::fast_fma: return properties.has(feature::exact_fma) ? 1 : 0;
    case image::OpenClSetting::lockstep: return properties.lockstep ? 1 : 0;
  }
  return 0;
}

Owned<cl_program> create_specialised(const Context& context, const image::OpenClProgram& code) {
  Owned<cl_program> program = context.create("create a program from SPIR-V", &Api::clCreateProgramWithIL,
                                             static_cast<const void*>(code.spirv.data()), code.spirv.size());
  for (const image::OpenClSetting setting : code.settings) {
    const cl_uint value = value_of(setting, context.properties());
    context.check(context.api().clSetProgramSpecializationConstant(program.get(), static_cast<cl_uint>(setting),
                                                                   sizeof value, &value),
                  "specialise a program");
  }
  return program;
}

}  // namespace

std::string build_options(const Properties& properties, std::uint32_t subgroup_size) {
  // The lanes of a processor's vector need not wait for each other, and llvmpipe would make the whole group wait.
  const bool has_vector_lanes = properties.description.software && subgroup_size > 1;
  // Without -w, some drivers count their warnings on the program's stderr.
  return concat(subgroup_size > 1 ? properties.subgroup_language : "-cl-std=CL1.2", " -w", division_option(properties),
                properties.lockstep ? " -DWEFT_LOCKSTEP" : "", has_vector_lanes ? " -Dsub_group_barrier=mem_fence" : "",
                " -DWEFT_SUBGROUP_SIZE=", subgroup_size,
                " -DWEFT_FAST_FMA=", properties.has(feature::exact_fma) ? 1 : 0);
}

void build_or_throw(const Context& context, cl_program program, std::string_view name, const std::string& options) {
  const cl_int built = build(context, program, options);
  if (built == CL_SUCCESS) return;
  const std::string log =
      query_text(context.api().clGetProgramBuildInfo, program, context.properties().device, CL_PROGRAM_BUILD_LOG);
  context.raise(built, concat("build kernel ", name), log.empty() ? "" : "\n" + log);
}

Owned<cl_kernel> build_kernel(const Context& context, std::string_view name, const std::string& source,
                              const std::string& options) {
  const char* const prelude = context.properties().has_ptx_subgroups ? ptx_subgroups : "";
  const DiskCache::Key key = {"opencl binary", context.properties().identity, options, prelude, source};
  return build_cached(context, name, key, options, [&] {
    const std::string whole = concat(prelude, source);
    const char* text = whole.c_str();
    return context.create("create a program", &Api::clCreateProgramWithSource, 1U, &text, nullptr);
  });
}

Owned<cl_kernel> build_kernel(const Context& context, std::string_view name, const image::OpenClProgram& program,
                              const image::Variant& variant) {
  const Properties& properties = context.properties();
  const std::string options =
      build_options(properties, properties.description.limits.subgroup_size) + register_option(properties, variant);
  if (!suits_spirv(properties, program)) return build_kernel(context, name, program.source, options);
  // The source's options have the same values as the specialisation constants, so they serve in the key.
  return build_cached(context, name, {"opencl binary", properties.identity, options, program.spirv},
                      division_option(properties), [&] { return create_specialised(context, program); });
}

std::uint32_t query_max_group_threads(const Context& context, cl_kernel kernel) {
  const Properties& properties = context.properties();
  std::size_t threads = 0;
  context.check(context.api().clGetKernelWorkGroupInfo(kernel, properties.device, CL_KERNEL_WORK_GROUP_SIZE,
                                                       sizeof threads, &threads, nullptr),
                "query a kernel");
  return static_cast<std::uint32_t>(std::min<std::size_t>(threads, properties.description.limits.max_group_threads));
}

}  // namespace weft::runtime::opencl
