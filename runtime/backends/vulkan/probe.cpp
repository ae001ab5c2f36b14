#include "runtime/backends/vulkan/probe.hpp"

#include "runtime/backends/vulkan/program.hpp"
#include "runtime/backends/vulkan/stream.hpp"
#include "runtime/core/message.hpp"
#include "runtime/os/disk_cache.hpp"
#include "runtime/os/float_environment.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace weft::runtime::vulkan {
namespace {

using detail::feature_bit;

constexpr std::uint32_t shader_for_floats[] = {
#include "probe_32.spv.inc"
};
constexpr std::uint32_t shader_for_doubles[] = {
#include "probe_64.spv.inc"
};

std::string_view bytes_of(std::span<const std::uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

template <class Real> using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

template <class Real> struct Arguments {
  Address results;
  alignas(8) Real factor, addend;
  alignas(8) Bits<Real> mask, minimum, multiplier, iterations;
};

template <class Real> struct Results {
  alignas(8) Real multiply_add;
  alignas(8) Bits<Real> state, digest;
};

/// Computes the probe shader's expected results. No compiler can replace this loop with a closed form.
template <class Real> Results<Real> run_on_host(const Arguments<Real>& given) {
  const auto operand = [&](Bits<Real> state) { return std::bit_cast<Real>((state & given.mask) + given.minimum); };
  Results<Real> results{std::fma(given.factor, given.factor, given.addend), given.mask, 0};
  for (Bits<Real> i = 0; i < given.iterations; ++i) {
    const Real a = operand(results.state);
    results.state = results.state * given.multiplier + i;
    results.digest = results.digest * given.multiplier + std::bit_cast<Bits<Real>>(a / operand(results.state)) +
                     std::bit_cast<Bits<Real>>(std::sqrt(a));
  }
  return results;
}

/// Which of the shader's results match the host's.
struct Agreement {
  bool multiply_add = true, loop = true, division = false;
};

template <class Real> Agreement compare(Context& context, std::string_view shader, Arguments<Real> arguments) {
  Memory memory(context);
  arguments.results = memory.allocate(detail::abi::buffer_alignment);
  if (arguments.results == 0) fail(errc::out_of_memory, "it has no memory left");

  const image::Kernel kernel{.name = "probe", .argument_bytes = sizeof arguments, .variants = {{}}};
  Program program(context, kernel, kernel.variants.front(), {std::string(shader), ""}, 0);
  Results<Real> seen{};
  std::byte* const pinned = memory.allocate_pinned(sizeof seen);
  const std::unique_ptr<backend::Stream> stream = make_stream(context, memory, priority::normal);
  stream->launch({&program, {1, 1, 1}, {1, 1, 1}, &arguments, {}});
  stream->download(pinned, arguments.results, sizeof seen);
  stream->finish();
  std::memcpy(&seen, pinned, sizeof seen);
  const DefaultFloatEnvironment environment;
  const Results<Real> expected = run_on_host(arguments);
  return {seen.multiply_add == expected.multiply_add, seen.state == expected.state, seen.digest == expected.digest};
}

Behaviour observe(const PhysicalDevice& device, backend::Device& owner) {
  Context context(device, owner, device.description.model);
  // Only software drivers are known to bound loops, and a GPU is slow with one thread.
  const std::uint32_t iterations = device.description.software ? 1U << 20 : 1U << 14;
  // An unfused multiply-add would give 0 here. Floats start at 8, since a device may flush a denormal quotient.
  const Agreement floats =
      compare<float>(context, bytes_of(shader_for_floats),
                     {0, 1 + 0x1p-12F, -(1 + 0x1p-11F), 0x3e7f'ffff, 0x4100'0000, 1'664'525, iterations});
  const Agreement doubles = (device.description.features & feature_bit(feature::fp64)) == 0
                                ? Agreement()
                                : compare<double>(context, bytes_of(shader_for_doubles),
                                                  {0, 1 + 0x1p-27, -(1 + 0x1p-26), 0x7fef'ffff'ffff'ffff, 0,
                                                   6'364'136'223'846'793'005, 1U << 13});
  return {.fuses_multiply_add = floats.multiply_add && doubles.multiply_add,
          .divides_floats_exactly = floats.division,
          .divides_doubles_exactly = doubles.division,
          .finishes_long_loops = floats.loop};
}

}  // namespace

Behaviour probe(const PhysicalDevice& device, backend::Device& owner) {
  const DiskCache disk;
  const DiskCache::Key key = {"vulkan probe", device.identity, bytes_of(shader_for_floats),
                              bytes_of(shader_for_doubles)};
  if (const std::optional<std::string> stored = disk.load(key); stored && stored->size() == 4) {
    const auto holds = [&](std::size_t index) { return (*stored)[index] == '1'; };
    return {holds(0), holds(1), holds(2), holds(3)};
  }
  const Behaviour seen = observe(device, owner);
  disk.store(key, concat(seen.fuses_multiply_add, seen.divides_floats_exactly, seen.divides_doubles_exactly,
                         seen.finishes_long_loops));
  return seen;
}

}  // namespace weft::runtime::vulkan
