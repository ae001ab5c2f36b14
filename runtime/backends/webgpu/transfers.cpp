#include "runtime/backends/webgpu/transfers.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>
#include <cstring>

namespace weft::runtime::webgpu {
namespace {

using watchdog::Work;

/// As the shaders have them.
constexpr std::uint32_t group_threads = 128, row_groups = 1024;
/// Pieces that need no staging are long, since a GPU idles between them.
constexpr std::size_t piece_bytes = Encoder::max_transfer_bytes, long_piece_bytes = 16 * piece_bytes;
/// From this size on, a shader copies several times as fast as a GPU's copy engine.
constexpr std::size_t min_shader_copy_bytes = 16 << 10;
constexpr std::size_t max_piece_rows = std::size_t{1} << 20;

constexpr std::string_view common_source = R"(
fn number_of(thread: vec3u) -> u32 { return thread.y * 128u * 1024u + thread.x; }
fn low_bytes(count: u32) -> u32 { return select((1u << (8u * count)) - 1u, 0xffffffffu, count >= 4u); }
// The bytes of the word at `at` that are from `start` up to `end`.
fn mask_of(at: u32, start: u32, end: u32) -> u32 { return low_bytes(max(end, at) - at) & ~low_bytes(max(start, at) - at); }
)";

constexpr std::string_view filler_source = R"(
struct Fill { start: u32, end: u32, word: u32, unused: u32 }
@group(0) @binding(0) var<uniform> fill: Fill;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4u>;

@compute @workgroup_size(128) fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = fill.start / 16u + number_of(id);
  let at = index * 16u;
  if at >= fill.end { return; }
  var value = vec4u(fill.word);
  if at < fill.start || at + 16u > fill.end {
    let mask = vec4u(mask_of(at, fill.start, fill.end), mask_of(at + 4u, fill.start, fill.end),
                     mask_of(at + 8u, fill.start, fill.end), mask_of(at + 12u, fill.start, fill.end));
    value = (value & mask) | (destination[index] & ~mask);
  }
  destination[index] = value;
}
)";

constexpr std::string_view copier_source = R"(
struct Run { to_start: u32, from_start: u32, count: u32, unused: u32 }
@group(0) @binding(0) var<uniform> run: Run;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> source: array<vec4u>;

@compute @workgroup_size(128) fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = number_of(id);
  if index < run.count { destination[run.to_start + index] = source[run.from_start + index]; }
}
)";

constexpr std::string_view mover_source = R"(
struct Rows { to_start: u32, to_pitch: u32, from_start: u32, from_pitch: u32, bytes: u32, count: u32, words: u32, unused: u32 }
@group(0) @binding(0) var<uniform> rows: Rows;
@group(0) @binding(1) var<storage, read_write> destination: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> source: array<u32>;

@compute @workgroup_size(128) fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = number_of(id) / rows.words;
  let start = rows.to_start + row * rows.to_pitch;
  let index = start / 4u + number_of(id) % rows.words;
  let mask = mask_of(index * 4u, start, start + rows.bytes);
  if row >= rows.count || mask == 0u { return; }
  // Where the source of this word ends.
  let end = rows.from_start + row * rows.from_pitch + index * 4u + 4u - start;
  let shift = end % 4u * 8u;
  var value = source[max(end / 4u, 1u) - 1u] >> shift;
  if shift != 0u { value |= source[min(end / 4u, arrayLength(&source) - 1u)] << (32u - shift); }
  if mask == 0xffffffffu {
    atomicStore(&destination[index], value);
  } else {
    // Another row may have the rest of the word.
    atomicAnd(&destination[index], ~mask);
    atomicOr(&destination[index], value & mask);
  }
}
)";

/// Returns the least range around some bytes that can be bound. It is still within their chunk.
Span bindable(Address start, std::size_t bytes) {
  const std::size_t skipped = start % binding_alignment;
  return {start - skipped, round_up(skipped + bytes, 16)};
}

bool is_one_run_of_words(const backend::Rows& rows) {
  return rows.count == 1 && (rows.to | rows.from | rows.bytes) % 4 == 0;
}

std::uint32_t narrow(std::size_t value) { return static_cast<std::uint32_t>(value); }

}  // namespace

Transfers::~Transfers() {
  for (const Pipeline pipeline : {filler_, copier_, mover_})
    if (pipeline != Pipeline::none) encoder_.gpu().destroy(pipeline);
}

void Transfers::upload(Address to, std::span<const std::byte> from) {
  const std::size_t head = std::min<std::size_t>(round_up(to, 4) - to, from.size());
  const std::size_t end = from.size() - (from.size() - head) % 4;
  for (std::size_t done = head; done < end; done += piece_bytes) {
    const std::size_t bytes = std::min(piece_bytes, end - done);
    const BufferRange place = memory_.resolve({to + done, bytes});
    encoder_.begin(Work::of_transfer(bytes));
    encoder_.upload(place.buffer, place.offset, from.subspan(done, bytes));
  }
  patch(to, from.first(head));
  patch(to + end, from.subspan(end));
}

/// Writes some of the bytes of one word.
void Transfers::patch(Address to, std::span<const std::byte> bytes) {
  std::uint32_t word = 0;
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(&word) + to % 4);
  fill(to, bytes.size(), word);
}

void Transfers::download(std::byte* to, Address from, std::size_t bytes) {
  for (std::size_t done = 0, size = 0; done < bytes; done += size) {
    size = std::min(piece_bytes - (from + done) % 4, bytes - done);
    encoder_.begin(Work::of_transfer(size));
    encoder_.download(to + done, memory_.resolve({from + done, size}));
  }
}

void Transfers::fill(Address to, std::size_t bytes, std::uint32_t word) {
  for (std::size_t done = 0; done < bytes; done += long_piece_bytes) {
    const Span piece{to + done, std::min(long_piece_bytes, bytes - done)}, bound = bindable(piece.start, piece.bytes);
    encoder_.begin(Work::of_transfer(piece.bytes));
    if (word == 0 && (piece.start | piece.bytes) % 4 == 0) {
      encoder_.clear(memory_.resolve(piece));
      continue;
    }
    const std::uint32_t start = narrow(piece.start - bound.start);
    run(filler_, filler_source, std::array{start, start + narrow(piece.bytes), word, 0U},
        std::array{memory_.resolve(bound)}, bound.bytes / 16 - start / 16);
  }
}

void Transfers::copy(const backend::Rows& rows) {
  if (rows.count == 1 && copy_quads(rows.to, rows.from, rows.bytes)) return;
  const bool is_direct = is_one_run_of_words(rows) && range_of(rows.to) != range_of(rows.from);
  const std::size_t bytes_at_once = is_direct ? long_piece_bytes : piece_bytes;
  const std::size_t rows_at_once =
      std::clamp<std::size_t>(piece_bytes / std::max(rows.to_pitch, rows.from_pitch), 1, max_piece_rows);
  for (std::size_t row = 0; row < rows.count; row += rows_at_once)
    for (std::size_t done = 0; done < rows.bytes; done += bytes_at_once)
      copy_piece({rows.direction, rows.to + row * rows.to_pitch + done, rows.from + row * rows.from_pitch + done,
                  std::min(bytes_at_once, rows.bytes - done), std::min(rows_at_once, rows.count - row), rows.to_pitch,
                  rows.from_pitch});
}

/// Returns false, and does nothing, if this is not the fastest way.
bool Transfers::copy_quads(Address to, Address from, std::size_t bytes) {
  const std::size_t body = bytes - bytes % 16;
  const bool are_apart = std::max(to, from) / binding_alignment * binding_alignment >= std::min(to, from) + body;
  const bool has_quick_copy = is_software_ && range_of(to) != range_of(from);
  if (bytes < min_shader_copy_bytes || (to | from) % 16 != 0 || !are_apart || has_quick_copy) return false;
  for (std::size_t done = 0; done < body; done += long_piece_bytes) {
    const std::uint32_t size = narrow(std::min(long_piece_bytes, body - done));
    encoder_.begin(Work::of_transfer(size));
    run(copier_, copier_source,
        std::array{narrow(to % binding_alignment / 16), narrow(from % binding_alignment / 16), size / 16, 0U},
        std::array{memory_.resolve(bindable(to + done, size)), memory_.resolve(bindable(from + done, size))},
        size / 16);
  }
  if (const std::size_t tail = bytes - body; tail != 0)
    copy_piece({backend::Rows::Direction::copy, to + body, from + body, tail, 1, tail, tail});
  return true;
}

void Transfers::copy_piece(const backend::Rows& rows) {
  const Span to = bindable(rows.to, (rows.count - 1) * rows.to_pitch + rows.bytes);
  const Span from = bindable(rows.from, (rows.count - 1) * rows.from_pitch + rows.bytes);
  const BufferRange destination = memory_.resolve(to);
  BufferRange source = memory_.resolve(from);
  const Buffer detour = source.buffer == destination.buffer ? memory_.scratch(0, source.bytes) : Buffer::none;
  encoder_.begin(Work::of_transfer(source.bytes));
  if (detour != Buffer::none) encoder_.copy(detour, 0, std::exchange(source, {detour, 0, source.bytes}));

  const std::uint32_t to_start = narrow(rows.to - to.start), from_start = narrow(rows.from - from.start);
  if (is_one_run_of_words(rows))
    return encoder_.copy(destination.buffer, destination.offset + to_start,
                         {source.buffer, source.offset + from_start, rows.bytes});
  const std::uint32_t words = narrow(divide_up(rows.bytes + (rows.to_pitch % 4 == 0 ? rows.to % 4 : 3), 4));
  run(mover_, mover_source,
      std::array{to_start, narrow(rows.to_pitch), from_start, narrow(rows.from_pitch), narrow(rows.bytes),
                 narrow(rows.count), words, 0U},
      std::array{destination, source}, rows.count * words);
}

void Transfers::run(Pipeline& pipeline, std::string_view source, std::span<const std::uint32_t> inputs,
                    std::span<const BufferRange> ranges, std::uint64_t threads) {
  using enum BindingLayout::Kind;
  constexpr BindingLayout layout[] = {{0, uniform}, {1, storage}, {2, storage}};
  if (pipeline == Pipeline::none)
    pipeline =
        encoder_.gpu().create_pipeline(concat(common_source, source), "main", std::span(layout, ranges.size() + 1));
  const std::uint32_t groups = narrow(divide_up(threads, group_threads));
  encoder_.dispatch(pipeline, std::as_bytes(inputs), ranges,
                    {std::min(groups, row_groups), narrow(divide_up(groups, row_groups)), 1});
}

}  // namespace weft::runtime::webgpu
