#include "runtime/backends/cpu/quota.hpp"

#include "runtime/address.hpp"

#include <algorithm>
#include <fstream>

namespace weft::runtime::cpu {
namespace {

namespace fs = std::filesystem;

/// No limit is "max" in version 2 of control groups, and -1 in version 1.
std::optional<std::uint32_t> cores_of(const fs::path& group) {
  std::int64_t quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return std::min<std::uint64_t>(divide_up(quota, period), UINT32_MAX);
}

}  // namespace

std::optional<std::uint32_t> cores_in_quota(const fs::path& root) {
  std::optional<std::uint32_t> least;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // Every group above counts too. A container may see its own as the topmost.
    const fs::path top = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const std::optional<std::uint32_t> cores = cores_of(top / group))
        least = std::min(*cores, least.value_or(*cores));
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace weft::runtime::cpu
