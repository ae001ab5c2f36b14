#include "runtime/os/quota.hpp"

#include "runtime/memory/address.hpp"

#include <algorithm>
#include <fstream>

namespace weft::runtime::os {
namespace {

namespace fs = std::filesystem;

/// Reads one cgroup's CPU quota. An unlimited quota is "max" in cgroup v2, and -1 in v1.
std::optional<std::uint32_t> cores_of(const fs::path& group) {
  std::int64_t quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return std::min<std::uint64_t>(divide_up(quota, period), UINT32_MAX);
}

/// Reads one cgroup's memory limit. An unlimited size is "max" in cgroup v2, and a huge number in v1.
std::optional<std::uint64_t> bytes_of(const fs::path& group) {
  std::uint64_t bytes = 0;
  if (std::ifstream(group / "memory.max") >> bytes || std::ifstream(group / "memory.limit_in_bytes") >> bytes)
    return bytes;
  return std::nullopt;
}

template <class Limit>
std::optional<Limit> min_limit(const fs::path& root, const std::string& controller,
                               std::optional<Limit> (*limit_of)(const fs::path&)) {
  std::optional<Limit> minimum;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    // The limits of all ancestor cgroups apply too. A container may see its own cgroup as the root.
    const fs::path top = root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const std::optional<Limit> limit = limit_of(top / group))
        minimum = std::min(*limit, minimum.value_or(*limit));
      if (group.empty()) break;
    }
  }
  return minimum;
}

}  // namespace

std::optional<std::uint32_t> cores_in_quota(const fs::path& root) { return min_limit(root, "cpu", cores_of); }

std::optional<std::uint64_t> bytes_in_quota(const fs::path& root) { return min_limit(root, "memory", bytes_of); }

}  // namespace weft::runtime::os
