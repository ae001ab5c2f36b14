#include "runtime/backends/check/transfers.hpp"

#include <cstring>

namespace weft::runtime::check {
namespace {

using Direction = backend::Rows::Direction;

std::vector<Interval> intervals_of(AccessKind kind, std::uint64_t offset, const backend::Rows& rows,
                                   std::size_t pitch) {
  std::vector<Interval> intervals(rows.count);
  for (std::size_t row = 0; row < rows.count; ++row, offset += pitch)
    intervals[row] = {kind, offset, offset + rows.bytes};
  return intervals;
}

}  // namespace

std::optional<CommandHistory::Race> run_copy(Buffers& buffers, const Command& command, const backend::Rows& rows) {
  std::optional<OpenBuffer> source, target;
  if (rows.direction != Direction::upload) source.emplace(buffers, rows.from);
  if (rows.direction != Direction::download) target.emplace(buffers, rows.to);
  for (std::size_t row = 0; row < rows.count; ++row) {
    const Address to = rows.to + row * rows.to_pitch, from = rows.from + row * rows.from_pitch;
    std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<const void*>(from), rows.bytes);
    if (target && source) std::memcpy(target->shadow_at(to), source->shadow_at(from), rows.bytes);
    if (target && !source) std::memset(target->shadow_at(to), 1, rows.bytes);
  }
  std::optional<CommandHistory::Race> reading, writing;
  if (source)
    reading =
        source->record(command, intervals_of(AccessKind::read, rows.from - source->start(), rows, rows.from_pitch));
  if (target)
    writing = target->record(command, intervals_of(AccessKind::write, rows.to - target->start(), rows, rows.to_pitch));
  return reading ? reading : writing;
}

std::optional<CommandHistory::Race> run_fill(Buffers& buffers, const Command& command, Address to, std::size_t bytes,
                                             std::span<const std::byte> pattern) {
  OpenBuffer target(buffers, to);
  auto* const start = reinterpret_cast<std::byte*>(to);
  std::memcpy(start, pattern.data(), pattern.size());
  for (std::size_t done = pattern.size(); done < bytes; done *= 2)
    std::memcpy(start + done, start, std::min(done, bytes - done));
  std::memset(target.shadow_at(to), 1, bytes);
  const Interval written[] = {{AccessKind::write, to - target.start(), to - target.start() + bytes}};
  return target.record(command, written);
}

}  // namespace weft::runtime::check
