// Code objects and launches.
#include "image/rocm_program.hpp"
#include "tests/rocm/metadata.hpp"
#include "tests/rocm/stand_in/state.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <regex>

namespace weft::runtime::rocm {

struct OpaqueModule {
  int device;
  weft_test::Metadata metadata;
  std::uint32_t arena_bytes;  ///< the static shared memory that the code expects the launch to allocate
  std::unique_ptr<backend::Program> cpu_variant;
};

namespace {

using Extent = std::array<std::uint32_t, 3>;

auto& modules = *new Handles<OpaqueModule>("module");

struct OwnKernels {
  const std::vector<image::Kernel> all = weft_test::kernels_in("/proc/self/exe");
};

/// HIP is given no size, and finds it as this does.
std::string_view elf_at(const void* start) {
  Elf64_Ehdr header{};
  std::memcpy(&header, start, SELFMAG);
  require(std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0, "the image is not ELF");
  std::memcpy(&header, start, sizeof header);
  require(header.e_machine == EM_AMDGPU && header.e_type == ET_DYN, "the image is no linked AMDGPU code object");
  // The ABI's version is that of the code object less 2.
  require(header.e_ident[EI_ABIVERSION] == 3 || (header.e_ident[EI_ABIVERSION] == 4 && runtime_version() >= 60'400'000),
          "this runtime does not read the code object's version");
  return {static_cast<const char*>(start), header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize};
}

/// From the table of generic processors in LLVM's guide to AMDGPU.
bool runs_on(const std::string& code, const std::string& chip) {
  const std::map<std::string, std::string> families = {
      {"gfx9-generic", "gfx90[02469c]"},  {"gfx9-4-generic", "gfx942|gfx950"}, {"gfx10-1-generic", "gfx101[0-3]"},
      {"gfx10-3-generic", "gfx103[0-6]"}, {"gfx11-generic", "gfx11[05][0-3]"}, {"gfx12-generic", "gfx120[01]"}};
  return code == chip || (families.contains(code) && std::regex_match(chip, std::regex(families.at(code))));
}

bool runs_on_this_processor(const image::Variant& variant) {
  return variant.target == "cpu" && variant.refusal.empty() && variant.min_version <= processor().describe().version;
}

std::uint64_t volume(const Extent& extent) { return std::uint64_t{extent[0]} * extent[1] * extent[2]; }

void check_dispatch(const weft_test::Metadata& kernel, const Extent& groups, const Extent& size,
                    std::uint32_t shared_bytes) {
  require(volume(groups) != 0 && volume(size) != 0, "the grid is empty");
  require(groups[0] <= INT32_MAX && groups[1] <= 65'536 && groups[2] <= 65'536, "the grid has too many groups");
  for (int axis = 0; axis < 3; ++axis)
    require(std::uint64_t{groups[axis]} * size[axis] <= UINT32_MAX, "the grid has too many threads along an axis");
  require(volume(size) <= kernel.max_group_threads, "the group is larger than the kernel's bound");
  require(kernel.required_group_size[0] == 0 || size == kernel.required_group_size,
          "the group is not of the size that the kernel requires");
  require(kernel.shared_bytes + shared_bytes <= shared_bytes_per_block, "the group has too much shared memory");
}

/// Whether this dispatch completes a launch. Its pieces must lie side by side, and fill it.
bool completes(const image::DispatchContext& launch, const Extent& groups) {
  thread_local std::vector<std::pair<Extent, Extent>> pieces;
  const auto first = std::to_array(launch.first_group), whole = std::to_array(launch.group_count);
  std::uint64_t covered = volume(groups);
  for (int axis = 0; axis < 3; ++axis)
    require(std::uint64_t{first[axis]} + groups[axis] <= whole[axis], "a dispatch lies outside its launch");
  for (const auto& [start, count] : pieces) {
    bool apart = false;
    for (int axis = 0; axis < 3; ++axis)
      apart |= start[axis] + count[axis] <= first[axis] || first[axis] + groups[axis] <= start[axis];
    require(apart, "two dispatches of a launch overlap");
    covered += volume(count);
  }
  pieces.emplace_back(first, groups);
  if (covered == volume(whole)) pieces.clear();
  return pieces.empty();
}

}  // namespace

Result hipModuleLoadData(ModuleHandle* module, const void* image) {
  const std::string_view code = elf_at(image);
  weft_test::Metadata metadata = weft_test::read_metadata(code);
  require(runs_on(metadata.chip, current_chip()), "code for ", metadata.chip, " does not run on ", current_chip());
  for (const image::Kernel& kernel : leaked<OwnKernels>().all) {
    const auto same = std::ranges::find(kernel.variants, code, &image::Variant::code);
    if (same == kernel.variants.end()) continue;
    const auto cpu = std::ranges::find_if(kernel.variants, runs_on_this_processor);
    if (cpu == kernel.variants.end()) continue;
    *module =
        modules.add({current_device(), std::move(metadata), same->launch_shared_bytes, processor().load(kernel, *cpu)});
    return Result::success;
  }
  require(false, "the program has no cpu variant to run in place of this code object");
  return Result::invalid_value;
}

Result hipModuleUnload(ModuleHandle module) {
  modules.remove(module);
  return Result::success;
}

Result hipModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* name) {
  require(modules[module].metadata.kernel == name, "the module has no kernel ", name);
  *function = reinterpret_cast<FunctionHandle>(module);
  return Result::success;
}

Result hipFuncGetAttribute(int* value, FunctionAttribute attribute, FunctionHandle function) {
  const weft_test::Metadata& kernel = modules[function].metadata;
  const std::map<unsigned, std::uint32_t> known = {
      {0, kernel.max_group_threads}, {1, kernel.shared_bytes}, {3, kernel.private_bytes}, {4, kernel.vector_registers}};
  require(known.contains(static_cast<unsigned>(attribute)), "the stand-in does not know this attribute");
  *value = static_cast<int>(known.at(static_cast<unsigned>(attribute)));
  return Result::success;
}

Result hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* groups, FunctionHandle function, int threads,
                                                          std::size_t shared_bytes) {
  constexpr std::size_t resident_threads = 2048;
  const std::size_t all_shared_bytes = std::max<std::size_t>(modules[function].metadata.shared_bytes + shared_bytes, 1);
  *groups = static_cast<int>(std::min(resident_threads / threads, shared_bytes_per_block / all_shared_bytes));
  return Result::success;
}

Result hipModuleLaunchKernel(FunctionHandle function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                             unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                             StreamHandle stream, void** parameters, void** extra) {
  const OpaqueModule& module = modules[function];
  const Extent groups = {groups_x, groups_y, groups_z}, size = {size_x, size_y, size_z};
  backend::Stream& work = work_of(stream);
  check_dispatch(module.metadata, groups, size, shared_bytes);
  require(parameters != nullptr && extra == nullptr, "the arguments are not a list of addresses");

  // As HIP does, this takes the bytes that the metadata asks for, and no others.
  alignas(4096) std::array<std::byte, 32 << 10> segment;
  const auto& arguments = module.metadata.arguments;
  require(arguments.size() == 2, "the kernel does not take a block and a context");
  for (std::size_t i = 0; i < 2; ++i) std::memcpy(&segment.at(arguments[i].offset), parameters[i], arguments[i].bytes);
  image::RocmContext context{};
  std::memcpy(&context, &segment[arguments[1].offset], sizeof context);

  require(std::to_array(context.group_size) == size, "the kernel is told another group size");
  require(shared_bytes == module.arena_bytes + context.dispatch.launch.dynamic_shared_bytes,
          "the kernel is told another amount of shared memory");
  if (completes(context.dispatch, groups))
    work.launch({module.cpu_variant.get(), std::to_array(context.dispatch.group_count), size, segment.data(),
                 context.dispatch.launch});
  return Result::success;
}

}  // namespace weft::runtime::rocm
