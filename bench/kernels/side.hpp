// The sides of a comparison: Weft, and each peer that can run here.
#pragma once

#include <weft/weft.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace bench {

/// A kernel with its grid and arguments. Every side gets the same one.
struct Launch {
  weft::grid grid;
  std::function<void(const weft::queue&)> submit;  ///< through Weft; owns the arguments
  std::vector<void*> arguments;                    ///< their addresses, for peers
};

template <class... Parameters> std::tuple<Parameters...> parameters_of(void (*)(Parameters...));

template <auto Kernel, class... Arguments> Launch launch_of(const weft::grid& grid, const Arguments&... arguments) {
  const auto values = std::make_shared<decltype(parameters_of(Kernel))>(arguments...);
  return {.grid = grid,
          .submit =
              [grid, values](const weft::queue& q) {
                std::apply([&](const auto&... value) { q.launch<Kernel>(grid, value...); }, *values);
              },
          .arguments = std::apply([](auto&... value) { return std::vector{static_cast<void*>(&value)...}; }, *values)};
}

struct Way {
  std::string name;
  /// Runs a kernel as `bench_peer_time` describes, and gives seconds.
  std::function<double(const std::string& kernel, const Launch&)> time;
};

struct Side {
  std::string name;
  std::vector<Way> ways;  ///< none if this side is skipped
  std::string why_skipped = {};
  std::vector<std::string> only_kernels = {};  ///< empty if it has all
};

/// Weft first, then every peer of its device.
std::vector<Side> sides_for(const weft::queue& q);

/// For a WebGPU device, Weft's Vulkan device for the same GPU, if there is one.
std::optional<weft::device> vulkan_twin_of(const weft::device& device);

}  // namespace bench
