// Code objects and launches.
#include "contract/programs/rocm.hpp"
#include "tests/rocm/metadata.hpp"
#include "tests/rocm/stand_in/interpreted.hpp"
#include "tests/rocm/stand_in/state.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <regex>

namespace weft::runtime::rocm {

struct OpaqueModule {
  int device;
  weft_test::Metadata metadata;
  std::unique_ptr<Interpreted> program;
};

namespace {

using Extent = std::array<std::uint32_t, 3>;

auto& modules = *new Handles<OpaqueModule>("module");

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

/// The dispatches of one launch must lie side by side.
void check_piece(const image::DispatchContext& launch, const Extent& groups) {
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
}

/// Those that HIP adds for a compiler's own kernels. The rest are zero.
std::uint32_t hidden_argument(const std::string& kind, const Extent& groups, const Extent& size,
                              std::uint32_t shared_bytes) {
  if (kind.starts_with("hidden_block_count_")) return groups.at(kind.back() - 'x');
  if (kind.starts_with("hidden_group_size_")) return size.at(kind.back() - 'x');
  return kind == "hidden_grid_dims" ? 3 : kind == "hidden_dynamic_lds_size" ? shared_bytes : 0;
}

Result submit(const OpaqueModule& module, const Extent& groups, const Extent& size, std::uint32_t shared_bytes,
              backend::Stream& work, void** parameters, bool is_cooperative) {
  check_dispatch(module.metadata, groups, size, shared_bytes);
  require(parameters != nullptr, "there are no arguments");

  // As HIP does, this takes the bytes that the metadata asks for, and no others.
  std::vector<std::byte> segment(module.program->kernel().argument_bytes);
  const auto& arguments = module.metadata.arguments;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::uint64_t hidden = hidden_argument(arguments[i].kind, groups, size, shared_bytes);
    std::memcpy(&segment.at(arguments[i].offset), arguments[i].kind.starts_with("hidden") ? &hidden : parameters[i],
                arguments[i].bytes);
  }
  if (module.metadata.kernel == image::entry_symbol) {
    require(arguments.size() == 2, "the kernel does not take a block and a context");
    const auto& context = *static_cast<const image::RocmContext*>(parameters[1]);
    require(std::to_array(context.group_size) == size, "the kernel is told another group size");
    require(shared_bytes >= context.dispatch.launch.dynamic_shared_bytes,
            "the kernel is told of more shared memory than it has");
    check_piece(context.dispatch, groups);
  }
  backend::Launch launch{module.program.get(), groups, size, segment.data(), {}};
  launch.context.dynamic_shared_bytes = shared_bytes;
  launch.argument_bytes = segment.size();
  launch.is_cooperative = is_cooperative;
  work.launch(launch);
  return Result::success;
}

}  // namespace

Result hipModuleLoadData(ModuleHandle* module, const void* image) {
  const std::string_view code = elf_at(image);
  weft_test::Metadata metadata = weft_test::read_metadata(code);
  require(runs_on(metadata.chip, current_chip()), "code for ", metadata.chip, " does not run on ", current_chip());
  auto program = std::make_unique<Interpreted>(code, metadata, current_chip());
  *module = modules.add({current_device(), std::move(metadata), std::move(program)});
  return Result::success;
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
  require(extra == nullptr, "the arguments are not a list of addresses");
  return submit(modules[function], {groups_x, groups_y, groups_z}, {size_x, size_y, size_z}, shared_bytes,
                work_of(stream), parameters, false);
}

Result hipModuleLaunchCooperativeKernel(FunctionHandle function, unsigned groups_x, unsigned groups_y,
                                        unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z,
                                        unsigned shared_bytes, StreamHandle stream, void** parameters) {
  const Extent groups = {groups_x, groups_y, groups_z}, size = {size_x, size_y, size_z};
  int resident = 0;
  hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&resident, function, static_cast<int>(volume(size)), shared_bytes);
  require(volume(groups) <= std::uint64_t{processor().describe().limits.compute_units} * resident,
          "the groups do not all fit on the device");
  return submit(modules[function], groups, size, shared_bytes, work_of(stream), parameters, true);
}

}  // namespace weft::runtime::rocm
