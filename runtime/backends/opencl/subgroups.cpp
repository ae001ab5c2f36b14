#include "runtime/backends/opencl/subgroups.hpp"

#include "runtime/backends/opencl/build.hpp"
#include "runtime/os/disk_cache.hpp"

#include <algorithm>

namespace weft::runtime::opencl {
namespace {

constexpr const char* probe_source = R"(
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#ifdef cl_khr_subgroup_shuffle
#define SHUFFLE sub_group_shuffle
#else
#define SHUFFLE intel_sub_group_shuffle
#endif

#ifdef cl_intel_required_subgroup_size
__attribute__((intel_reqd_sub_group_size(WEFT_SUBGROUP_SIZE)))
#endif
kernel void weft_kernel(global uint* right) {
  uint threads = get_local_size(0) * get_local_size(1) * get_local_size(2);
  uint index = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
  uint lane = index % WEFT_SUBGROUP_SIZE;
  uint first = index - lane;
  uint lanes = min(threads - first, (uint)WEFT_SUBGROUP_SIZE);
  uint next = (lane + 1) % lanes;
  uint neighbour = SHUFFLE(index, next);
  ulong present = sub_group_reduce_add(1ul << lane);
  uint turns = first / WEFT_SUBGROUP_SIZE % 3;
  uint rotated = index;
  for (uint turn = 0; turn < turns; ++turn) rotated = SHUFFLE(rotated, next);
  right[index] = get_sub_group_local_id() == lane && neighbour == first + next && present == ~0ul >> (64 - lanes) &&
                 rotated == first + (lane + turns) % lanes;
}
)";

using GroupSize = std::array<std::size_t, 3>;

bool fits(const GroupSize& group_size, const device_limits& limits, std::size_t max_threads) {
  return group_size[0] * group_size[1] * group_size[2] <= max_threads &&
         std::ranges::equal(group_size, limits.max_group_size, std::less_equal());
}

bool passes_probe(Context& context, const std::string& options) {
  context.open();
  const Api& api = context.api();
  const Properties& properties = context.properties();
  const Owned<cl_kernel> kernel = build_kernel(context, "subgroup probe", probe_source, options);
  const std::size_t max_threads = query_max_group_threads(context, kernel.get());
  const Owned<cl_command_queue> queue = context.create_queue();
  const Owned<cl_mem> buffer = context.create("allocate memory", &Api::clCreateBuffer, CL_MEM_WRITE_ONLY,
                                              max_threads * sizeof(cl_uint), nullptr);
  const auto check = [&](cl_int result) { context.check(result, "probe subgroups"); };
  cl_mem argument = buffer.get();
  check(api.clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), static_cast<const void*>(&argument)));

  const std::size_t width = properties.fixed_subgroup_size;
  // Some drivers tile square groups, start a new subgroup with each row, or shrink subgroups to divide the group.
  const GroupSize group_sizes[] = {{2 * width, 1, 1}, {width + 3, 1, 1}, {3, 1, 1}, {16, 16, 1},
                                   {8, 8, 1},         {7, 11, 1},        {4, 4, 4}, {3, 5, 5}};
  for (const GroupSize& group_size : group_sizes) {
    if (!fits(group_size, properties.description.limits, max_threads)) continue;
    std::vector<cl_uint> right(group_size[0] * group_size[1] * group_size[2]);
    check(api.clEnqueueNDRangeKernel(queue.get(), kernel.get(), 3, nullptr, group_size.data(), group_size.data(), 0,
                                     nullptr, nullptr));
    check(api.clEnqueueReadBuffer(queue.get(), buffer.get(), CL_TRUE, 0, right.size() * sizeof(cl_uint), right.data(),
                                  0, nullptr, nullptr));
    if (std::ranges::count(right, 0U) != 0) return false;
  }
  return true;
}

}  // namespace

std::uint32_t usable_subgroup_size(Context& context) {
  const Properties& properties = context.properties();
  const std::uint32_t width = properties.fixed_subgroup_size;
  if (width == 1) return 1;
  const std::string options = build_options(properties, width);
  const DiskCache cache;
  const DiskCache::Key key = {"opencl subgroups", properties.identity, options, probe_source};
  std::optional<std::string> verdict = cache.load(key);
  if (!verdict) {
    try {
      verdict = passes_probe(context, options) ? "usable" : "unusable";
    } catch (const error& problem) {
      if (problem.code() == errc::out_of_memory) return 1;  // Not cached, since a later run may have enough memory.
      verdict = "unusable";
    }
    cache.store(key, *verdict);
  }
  return verdict == "usable" ? width : 1;
}

}  // namespace weft::runtime::opencl
