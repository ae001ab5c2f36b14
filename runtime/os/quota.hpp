// A container's limits on processor time and memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace weft::runtime::os {

/// How many cores the process's control groups let it keep busy, rounded up. More threads than that would use up
/// each period's time early, and then all be stopped. `root` holds `proc` and `sys`.
std::optional<std::uint32_t> cores_in_quota(const std::filesystem::path& root = "/");

/// How much memory they let it use before the system kills it.
std::optional<std::uint64_t> bytes_in_quota(const std::filesystem::path& root = "/");

}  // namespace weft::runtime::os
