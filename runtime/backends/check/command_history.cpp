#include "runtime/backends/check/command_history.hpp"

#include "runtime/core/message.hpp"

namespace weft::runtime::check {
namespace {

bool conflict(const CommandHistory::Use& a, const CommandHistory::Use& b) {
  // A copy or fill is how the host sets a flag that a running kernel polls.
  const auto signals = [](const auto& writer, const auto& reader) {
    return !writer.command.is_kernel && reader.kind == AccessKind::atomic_read;
  };
  return (writes(a.kind) || writes(b.kind)) && !(is_atomic(a.kind) && is_atomic(b.kind)) && !signals(a, b) &&
         !signals(b, a);
}

}  // namespace

std::string CommandHistory::Race::describe(const std::string& later) const {
  return concat("data race between queues, at byte ", offset, " of a buffer: no event or wait orders ",
                describe_access(earlier.kind), " by ", earlier.command.is_kernel ? "kernel " : "", earlier.command.name,
                " on another queue with ", describe_access(kind), " ", later);
}

std::optional<CommandHistory::Race> CommandHistory::add(const Command& command, const Interval& interval) {
  const Use use{command.id, interval.kind};
  std::optional<Race> race;
  const auto first = split_at(interval.begin), last = split_at(interval.end);
  for (auto segment = first; segment != last; ++segment) {
    auto& [offset, uses] = *segment;
    for (const Use& earlier : uses)
      if (!race && conflict(earlier, use) && !command.follows(earlier.command)) race = {earlier, use.kind, offset};
    // Drop the uses that the new one supersedes: whatever would race with them races with it too.
    std::erase_if(uses, [&](const Use& earlier) {
      return (use.kind == AccessKind::write || use.kind == earlier.kind) && command.follows(earlier.command);
    });
    uses.push_back(use);
  }
  for (auto segment = first, end = std::next(last); segment != end;) {
    const bool is_repeat = segment != segments_.begin() && std::prev(segment)->second == segment->second;
    segment = is_repeat ? segments_.erase(segment) : std::next(segment);
  }
  return race;
}

void CommandHistory::acquire(Command& command, const Interval& interval) const {
  for (auto segment = std::prev(segments_.upper_bound(interval.begin));
       segment != segments_.end() && segment->first < interval.end; ++segment)
    for (const Use& earlier : segment->second)
      if (earlier.kind == AccessKind::atomic_write) command.clock |= {earlier.command.queue, earlier.command.time};
}

CommandHistory::Segments::iterator CommandHistory::split_at(std::uint64_t offset) {
  const auto after = segments_.upper_bound(offset);
  return segments_.try_emplace(after, offset, std::prev(after)->second);
}

}  // namespace weft::runtime::check
