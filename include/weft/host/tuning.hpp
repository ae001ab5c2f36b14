// Launches whichever of several kernels is fastest on the device.
#pragma once

#include <weft/host/queue.hpp>

#include <initializer_list>
#include <vector>

namespace weft {

/// A kernel with its grid and arguments, which `launch_fastest` may launch. `weft::candidate` creates one.
template <class Block> class launch_candidate {
  friend struct detail::access;

  launch_candidate(const detail::abi::launch_shape& shape, const Block& block) : shape_(shape), block_(block) {}

  detail::abi::candidate described() const {
    return {detail::builtin::kernel(&detail::entry<Block>, sizeof(Block), alignof(Block)), shape_, &block_};
  }

  detail::abi::launch_shape shape_;
  Block block_;
};

/// Returns a candidate that runs the function `Kernel`. The arguments are those of `queue::launch`.
template <auto Kernel, class... Arguments> auto candidate(const grid& launch_grid, Arguments&&... arguments) {
  auto block = detail::bind(detail::named_kernel<Kernel>{},
                            detail::parameters_of<std::remove_const_t<decltype(Kernel)>, Arguments...>(),
                            std::index_sequence_for<Arguments...>{}, std::forward<Arguments>(arguments)...);
  return detail::access::make<launch_candidate<decltype(block)>>(detail::launch_shape_of(launch_grid), block);
}

/// Returns a candidate that runs a lambda or function object. The arguments are those of `queue::launch`.
template <class Kernel, class... Arguments>
auto candidate(const grid& launch_grid, const Kernel& kernel, Arguments&&... arguments) {
  static_assert(detail::is_launchable<Kernel>());
  auto block = detail::bind(kernel, detail::parameters_of<Kernel, Arguments...>(),
                            std::index_sequence_for<Arguments...>{}, std::forward<Arguments>(arguments)...);
  return detail::access::make<launch_candidate<decltype(block)>>(detail::launch_shape_of(launch_grid), block);
}

/// Launches the fastest of the candidates, which must all do the same job, and returns which one that was. The first
/// call for a device and a class of `sizes` times the candidates on copies of their buffers, and waits for that. Sizes
/// that round up to the same powers of two are one class.
template <class... Blocks>
tuning_choice launch_fastest(const queue& q, std::initializer_list<size_argument> sizes,
                             const launch_candidate<Blocks>&... candidates) {
  static_assert(sizeof...(Blocks) != 0, "weft: launch_fastest needs at least one candidate");
  const detail::abi::candidate all[] = {detail::access::describe(candidates)...};
  const std::vector<std::size_t> numbers(sizes.begin(), sizes.end());
  tuning_choice choice{};
  detail::check(detail::abi::launch_fastest(detail::handle_of(q), all, sizeof...(Blocks), numbers.data(),
                                            numbers.size(), &choice));
  return choice;
}

/// Turns tuning on or off. While it is off, `launch_fastest` takes the first candidate that fits the device. Tuning
/// starts on, unless WEFT_TUNING is 0.
inline void set_tuning(bool enabled) { detail::abi::set_tuning(enabled); }

}  // namespace weft
