// A container's limits on processor time and memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace weft::runtime::os {

/// Returns how many cores the process's cgroups let it keep busy, rounded up. More threads would use up each period's
/// quota early, and then all be throttled. `root` is the folder that holds `proc` and `sys`.
std::optional<std::uint32_t> cores_in_quota(const std::filesystem::path& root = "/");

/// Returns how much memory the process's cgroups let it use before the system kills it.
std::optional<std::uint64_t> bytes_in_quota(const std::filesystem::path& root = "/");

}  // namespace weft::runtime::os
