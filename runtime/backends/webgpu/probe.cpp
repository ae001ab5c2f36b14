#include "runtime/backends/webgpu/probe.hpp"

#include "runtime/core/message.hpp"
#include "runtime/os/disk_cache.hpp"

#include <algorithm>
#include <bit>

namespace weft::runtime::webgpu {
namespace {

constexpr std::string_view bindings_source = R"(
@group(0) @binding(0) var<uniform> given: vec4u;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;
)";

constexpr std::string_view arithmetic_source = R"(
@compute @workgroup_size(1) fn main() {
  results[0] = bitcast<u32>(fma(bitcast<f32>(given.x), bitcast<f32>(given.x), bitcast<f32>(given.y)));
  var state = 1u;
  for (var i = 0u; i < given.w; i++) { state = state * given.z + i; }
  results[1] = state;
}
)";

constexpr std::string_view width_source = R"(
@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) index: u32, @builtin(subgroup_size) width: u32) {
  if index == 0u { results[0] = width; }
}
)";

/// Needs the constants `width` and `threads`.
constexpr std::string_view subgroup_source = R"(
@compute @workgroup_size(threads)
fn main(@builtin(local_invocation_index) index: u32, @builtin(subgroup_invocation_id) real_lane: u32) {
  let lane = index % width;
  let first = index - lane;
  let lanes = min(threads - first, width);
  let next = (lane + 1u) % lanes;
  let neighbour = subgroupShuffle(index, next);
  let present = countOneBits(subgroupBallot(true));
  let turns = first / width % 3u;
  var rotated = index;
  for (var turn = 0u; turn < turns; turn++) { rotated = subgroupShuffle(rotated, next); }
  results[index] = u32(real_lane == lane && neighbour == first + next && present.x + present.y == lanes &&
                       rotated == first + (lane + turns) % lanes);
}
)";

using Words = std::vector<std::uint32_t>;

/// Runs one group, and returns its first results. Needs the context's lock.
Words run(Context& context, const std::string& wgsl, const std::array<std::uint32_t, 4>& given, std::size_t count) {
  constexpr BindingLayout layout[] = {{0, BindingLayout::Kind::uniform}, {1, BindingLayout::Kind::storage}};
  Encoder& encoder = context.encoder();
  const Pipeline pipeline = encoder.gpu().create_pipeline(concat(wgsl, bindings_source), "main", layout);
  Words results(count);
  const std::size_t bytes = std::span(results).size_bytes();
  const BufferRange range{context.memory().scratch(0, bytes), 0, bytes};
  encoder.clear(range);
  encoder.dispatch(pipeline, std::as_bytes(std::span(given)), {&range, 1}, {1, 1, 1});
  encoder.download(results.data(), range);
  encoder.finish();
  encoder.destroy(pipeline);
  return results;
}

std::uint32_t usable_subgroup_size(Context& context) try {
  const AdapterFacts& facts = context.profile().facts;
  if (facts.max_subgroup_size == 0 ||
      (facts.min_subgroup_size != facts.max_subgroup_size && !facts.has_one_subgroup_size))
    return 1;
  const std::string directives = facts.is_strict ? "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n" : "";
  const std::uint32_t width = run(context, concat(directives, width_source), {}, 1).front();
  const auto has_weft_layout = [&](std::uint32_t threads) {
    const std::string wgsl =
        concat(directives, "const width = ", width, "u;\nconst threads = ", threads, "u;", subgroup_source);
    return run(context, wgsl, {}, threads) == Words(threads, 1);
  };
  // Some drivers shrink subgroups to divide the group.
  return width > 1 && width <= 64 && std::ranges::all_of(std::array{3U, width + 3, 128U}, has_weft_layout) ? width : 1;
} catch (const ShaderRefused&) {
  return 1;
}

Behaviour observe(Context& context) try {
  // Only software drivers are known to bound loops, and a GPU is slow with one thread.
  const std::uint32_t iterations = context.profile().facts.is_software ? 1U << 20 : 1U << 10, multiplier = 1'664'525;
  std::uint32_t state = 1;
  for (std::uint32_t i = 0; i < iterations; ++i) state = state * multiplier + i;
  // An unfused multiply-add would give 0 here.
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  const Words seen = run(context, std::string(arithmetic_source),
                         {bits(1 + 0x1p-12F), bits(-(1 + 0x1p-11F)), multiplier, iterations}, 2);
  return {seen[0] == bits(0x1p-24F), seen[1] == state, usable_subgroup_size(context)};
} catch (const ShaderRefused& refusal) {
  fail(errc::unsupported, "it cannot compile a simple shader: ", refusal.what());
}

}  // namespace

Behaviour probe(Adapter& adapter, backend::Device& owner) {
  const AdapterFacts& facts = adapter.facts();
  const std::string sizes =
      concat(facts.min_subgroup_size, " ", facts.max_subgroup_size, " ", facts.has_one_subgroup_size);
  const DiskCache disk;
  const DiskCache::Key key = {"webgpu probe",    facts.model,  facts.driver,   sizes,
                              arithmetic_source, width_source, subgroup_source};
  if (const std::optional<std::string> stored = disk.load(key); stored && stored->size() >= 3)
    return {(*stored)[0] == '1', (*stored)[1] == '1', static_cast<std::uint32_t>(std::stoul(stored->substr(2)))};
  Context context(adapter, {facts}, owner, facts.model);
  const Behaviour seen = context.locked([&] { return observe(context); });
  disk.store(key, concat(seen.fuses_multiply_add, seen.finishes_long_loops, seen.subgroup_size));
  return seen;
}

}  // namespace weft::runtime::webgpu
