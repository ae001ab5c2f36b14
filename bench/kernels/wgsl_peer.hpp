// Four of the algorithms written by hand in WGSL, which run as foreign kernels.
#pragma once

#include <weft/weft.hpp>

#include <functional>
#include <map>
#include <span>
#include <string>

namespace bench {

/// Queues a launch. The arguments are the addresses of those of the algorithm in algorithms/.
using WgslLaunch = std::function<void(const weft::grid&, std::span<void* const> arguments)>;

/// By the algorithm's name.
std::map<std::string, WgslLaunch> wgsl_kernels(const weft::queue& q);

}  // namespace bench
