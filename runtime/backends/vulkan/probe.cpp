#include "runtime/backends/vulkan/probe.hpp"

#include "runtime/backends/vulkan/program.hpp"
#include "runtime/backends/vulkan/stream.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/message.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace weft::runtime::vulkan {
namespace {

constexpr std::uint32_t shader[] = {
#include "probe.spv.inc"
};

struct Arguments {
  Address results;
  float factor;
  float addend;
  std::uint32_t iterations;
};

struct Results {
  float multiply_add;
  std::uint32_t state;
  std::uint32_t digest;
};

std::string_view shader_bytes() { return {reinterpret_cast<const char*>(shader), sizeof shader}; }

/// The shader's loop, which no compiler will replace with a formula.
Results loop_on_host(std::uint32_t iterations) {
  // From 8 to the largest floats, so that no quotient is denormal.
  const auto operand = [](std::uint32_t state) { return std::bit_cast<float>((state & 0x3e7fffff) + 0x41000000); };
  Results results{};
  for (std::uint32_t i = 0; i < iterations; ++i) {
    const float a = operand(results.state);
    results.state = results.state * 1'664'525 + i;
    results.digest = results.digest * 1'664'525 + std::bit_cast<std::uint32_t>(a / operand(results.state)) +
                     std::bit_cast<std::uint32_t>(std::sqrt(a));
  }
  return results;
}

Results run_shader(const PhysicalDevice& device, backend::Device& owner, Arguments arguments) {
  Context context(device, owner, device.description.model);
  Memory memory(context);
  arguments.results = memory.allocate(detail::abi::buffer_alignment);
  if (arguments.results == 0) fail(errc::out_of_memory, "it has no memory left");

  const image::Kernel kernel{.name = "probe", .argument_bytes = sizeof arguments, .variants = {{}}};
  Program program(context, kernel, kernel.variants.front(), {std::string(shader_bytes()), ""}, 0);
  std::byte* const pinned = memory.allocate_pinned(sizeof(Results));
  const std::unique_ptr<backend::Stream> stream = make_stream(context, memory);
  stream->launch({&program, {1, 1, 1}, {1, 1, 1}, &arguments, {}});
  stream->download(pinned, arguments.results, sizeof(Results));
  stream->finish();
  Results results{};
  std::memcpy(&results, pinned, sizeof results);
  return results;
}

Behaviour observe(const PhysicalDevice& device, backend::Device& owner) {
  // The square is 1 + 2^-11 + 2^-24, and rounding it first loses the last term.
  constexpr float factor = 1 + 0x1p-12F, addend = -(1 + 0x1p-11F), fused = 0x1p-24F;
  // Only software drivers are known to bound loops, and a GPU is slow with one thread.
  const std::uint32_t iterations = device.description.software ? 1U << 20 : 1U << 14;
  const Results results = run_shader(device, owner, {0, factor, addend, iterations});
  const Results expected = loop_on_host(iterations);
  return {.fuses_multiply_add = results.multiply_add == fused,
          .divides_exactly = results.digest == expected.digest,
          .finishes_long_loops = results.state == expected.state};
}

}  // namespace

Behaviour probe(const PhysicalDevice& device, backend::Device& owner) {
  const DiskCache disk;
  const DiskCache::Key key = {"vulkan probe", device.identity, shader_bytes()};
  if (const std::optional<std::string> stored = disk.load(key); stored && stored->size() == 3)
    return {.fuses_multiply_add = stored->front() == '1',
            .divides_exactly = (*stored)[1] == '1',
            .finishes_long_loops = stored->back() == '1'};
  const Behaviour seen = observe(device, owner);
  disk.store(key, concat(seen.fuses_multiply_add, seen.divides_exactly, seen.finishes_long_loops));
  return seen;
}

}  // namespace weft::runtime::vulkan
