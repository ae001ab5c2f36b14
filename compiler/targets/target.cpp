#include "compiler/targets/target.hpp"

#include "compiler/targets/check/check.hpp"
#include "compiler/targets/cpu/cpu.hpp"
#include "compiler/targets/cuda/cuda.hpp"
#include "compiler/targets/metal/metal.hpp"
#include "compiler/targets/opencl/opencl.hpp"
#include "compiler/targets/rocm/rocm.hpp"
#include "compiler/targets/vulkan/vulkan.hpp"

namespace weft::compiler {
namespace {

struct Registration {
  target kind;
  StringLiteral chip_prefix;  ///< empty if its chips cannot be named
  Expected<std::unique_ptr<Target>> (*create)(ArrayRef<StringRef> chips, const Triple& host, Library& library);
};

constexpr Registration registry[] = {
    {target::cuda, "sm_", create_cuda_target},  {target::rocm, "gfx", create_rocm_target},
    {target::metal, "", create_metal_target},   {target::vulkan, "", create_vulkan_target},
    {target::opencl, "", create_opencl_target}, {target::cpu, "x86-64", create_cpu_target},
    {target::check, "", create_check_target},
};

bool is_chip(const Registration& entry, StringRef name) {
  return !entry.chip_prefix.empty() && name.starts_with(entry.chip_prefix);
}

}  // namespace

Expected<std::vector<SelectedTarget>> select_targets(StringRef list, const Module& host, Library& library) {
  SmallVector<StringRef> names;
  SplitString(list, names, ", ");
  const bool wants_all = names.empty() || is_contained(names, "all");
  erase(names, "all");
  SmallVector<StringRef> optional;
  for (StringRef& name : names) {
    if (name.consume_back(":optional")) optional.push_back(name);
    if (any_of(registry,
               [&](const Registration& entry) { return name == to_string(entry.kind) || is_chip(entry, name); }))
      continue;
    const auto known = map_range(registry, [](const Registration& entry) { return StringRef(to_string(entry.kind)); });
    return createStringError("--weft-targets: this Weft has no target '" + name + "'; it has " + join(known, ", ") +
                             ", and chips such as sm_61 and gfx942");
  }

  std::vector<SelectedTarget> selected;
  for (const Registration& entry : registry) {
    const auto chips = filter_to_vector(names, [&](StringRef name) { return is_chip(entry, name); });
    const bool named = !chips.empty() || is_contained(names, to_string(entry.kind));
    if (!named && !(entry.kind == target::check ? has_debug_information(host) : wants_all)) continue;
    Expected<std::unique_ptr<Target>> compiler = entry.create(chips, host.getTargetTriple(), library);
    if (!compiler) return compiler.takeError();
    selected.push_back({entry.kind, named && !is_contained(optional, to_string(entry.kind)), std::move(*compiler)});
  }
  return selected;
}

}  // namespace weft::compiler
