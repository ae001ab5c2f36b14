#include "runtime/backends/cpu/fibers.hpp"

#include "runtime/address.hpp"

#include <algorithm>

namespace weft::runtime::cpu {
namespace {

using image::CpuSync;

/// For spills, the C library and signal handlers.
constexpr std::size_t spare_stack_bytes = std::size_t{64} << 10;
constexpr std::size_t cache_line_bytes = 64;

/// The lane that a shuffle reads, which may not exist.
std::uint64_t source_lane(CpuSync operation, std::uint64_t lane, std::uint32_t operand) {
  switch (operation) {
    case CpuSync::shuffle_up: return lane - operand;
    case CpuSync::shuffle_down: return lane + operand;
    case CpuSync::shuffle_butterfly: return lane ^ operand;
    default: return operand % image::cpu_subgroup_size;
  }
}

}  // namespace

Fibers::Fibers() : image::CpuGroup{} { sync = suspend; }

void Fibers::run(image::CpuEntry entry, const void* arguments, std::uint32_t count, std::size_t private_bytes) {
  entry_ = entry;
  arguments_ = arguments;
  const std::span fibers = std::span(fibers_).first(count);
  create(fibers, private_bytes);

  for (std::uint32_t polls = 0;;) {
    bool polling = false;
    for (std::uint32_t first = 0; first < count; first += image::cpu_subgroup_size)
      polling |= run_subgroup(fibers.subspan(first, std::min(image::cpu_subgroup_size, count - first)));
    if (polling) {
      // The group that it waits for may be on a thread that has no core.
      if (++polls % 64 == 0) std::this_thread::yield();
      continue;
    }
    bool at_barrier = false;
    for (Fiber& fiber : fibers) {
      if (fiber.state != State::at_barrier) continue;
      fiber.state = State::runnable;
      at_barrier = true;
    }
    if (!at_barrier) return;
  }
}

void Fibers::create(std::span<Fiber> fibers, std::size_t private_bytes) {
  // An odd number of cache lines apart, so that the stacks' tops do not all share one cache set.
  const std::size_t stride = round_up(private_bytes + spare_stack_bytes, 2 * cache_line_bytes) + cache_line_bytes;
  if (const std::size_t bytes = stride * fibers.size(); !stacks_ || stacks_.get_deleter().bytes < bytes) {
    stacks_ = make_pages(bytes, "the stacks of a group's threads");
    prefer_huge_pages(stacks_.get(), bytes, false);
  }
  std::byte* top = stacks_.get();
  std::array<std::uint32_t, 3> next = {};
  for (Fiber& fiber : fibers) {
    top += stride;
    fiber.context = make_context(top, start, this);
    fiber.id = next;
    fiber.state = State::runnable;
    for (int axis = 0; axis < 3 && ++next[axis] == size[axis]; ++axis) next[axis] = 0;
  }
}

/// Runs until every lane is at a barrier or has returned, or until one yields, which gives true.
bool Fibers::run_subgroup(std::span<Fiber> lanes) {
  for (;;) {
    bool yielded = false, at_collective = false;
    for (Fiber& lane : lanes) {
      if (lane.state == State::runnable) {
        current_ = &lane;
        weft_switch_context(&scheduler_, lane.context);
      }
      yielded |= lane.state == State::runnable;
      at_collective |= lane.state == State::at_collective;
    }
    // A lane that yielded may yet arrive at the collective.
    if (yielded || !at_collective) return yielded;
    resolve_collectives(lanes);
  }
}

void Fibers::resolve_collectives(std::span<Fiber> lanes) {
  std::uint64_t arrived = 0, votes = 0;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    if (lanes[i].state != State::at_collective) continue;
    arrived |= std::uint64_t{1} << i;
    if (lanes[i].operation == CpuSync::ballot && lanes[i].word != 0) votes |= std::uint64_t{1} << i;
  }
  const auto has_arrived = [&](std::uint64_t lane) { return lane < lanes.size() && (arrived >> lane & 1) != 0; };
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    if (!has_arrived(i)) continue;
    Fiber& lane = lanes[i];
    lane.state = State::runnable;
    if (lane.operation == CpuSync::ballot) {
      lane.result = votes;
    } else {
      const std::uint64_t source = source_lane(lane.operation, i, lane.operand);
      lane.result = has_arrived(source) ? lanes[source].word : lane.word;
    }
  }
}

void Fibers::start(void* self) {
  auto& group = *static_cast<Fibers*>(self);
  Fiber& fiber = *group.current_;
  group.entry_(group.arguments_, &group, fiber.id[0], fiber.id[1], fiber.id[2]);
  fiber.state = State::returned;
  weft_switch_context(&fiber.context, group.scheduler_);
}

std::uint64_t Fibers::suspend(image::CpuGroup* group, CpuSync operation, std::uint32_t word, std::uint32_t operand) {
  auto& self = static_cast<Fibers&>(*group);
  Fiber& fiber = *self.current_;
  if (operation != CpuSync::yield)
    fiber.state = operation == CpuSync::barrier ? State::at_barrier : State::at_collective;
  fiber.operation = operation;
  fiber.word = word;
  fiber.operand = operand;
  fiber.result = 0;
  weft_switch_context(&fiber.context, self.scheduler_);
  return fiber.result;
}

}  // namespace weft::runtime::cpu
