#include "runtime/backends/check/launch.hpp"

#include "runtime/backends/check/debugger.hpp"
#include "runtime/core/message.hpp"
#include "runtime/launch/kernel.hpp"
#include "runtime/memory/heap.hpp"

#include <bit>
#include <numeric>

namespace weft::runtime::check {
namespace {

/// Extra stack for the hooks, the C library, a debugger's calls, the guard pages and the cache colouring.
constexpr std::size_t stack_slack_bytes = 512 << 10;
constexpr std::uint64_t constant_slack = 15;
/// How much more stack unoptimised code may take than the device's limit allows optimised code.
constexpr std::uint64_t unoptimised_stack_factor = 16;

/// The settings of the heap and the stack belong to the runtime's device.
Heap& settings_for(const backend::Launch& launch) { return heap_of(kernel_numbered(launch.context.kernel)->device); }

}  // namespace

std::uint32_t max_resident_groups(std::uint32_t group_threads) {
  constexpr std::uint32_t max_threads = 8192, max_groups = 256;  // Each thread needs two memory mappings.
  return std::min(max_groups, max_threads / group_threads);
}

void DeviceState::add_launch(std::uint32_t number, Command command) {
  const std::lock_guard lock(submitting);
  submitted.emplace(number, std::move(command));
}

Command DeviceState::take_launch(std::uint32_t number) {
  const std::lock_guard lock(submitting);
  Command command = std::move(submitted.extract(number).mapped());
  order.start(command);
  return command;
}

Launch::Launch(DeviceState& device, const image::CheckProgram& code, Address code_start, const backend::Launch& grid,
               std::uint32_t argument_bytes, Journal* record, std::uint32_t trial_size)
    : program(code),
      request(grid),
      journal(record),
      is_trial(trial_size != 0),
      entry(reinterpret_cast<image::CheckEntry>(code_start + code.code.entry)),
      group_threads(grid.group_size[0] * grid.group_size[1] * grid.group_size[2]),
      subgroup_shift(std::countr_zero(is_trial                  ? trial_size
                                      : code.subgroup_size != 0 ? code.subgroup_size
                                                                : device.settings.subgroup_size)),
      stack_bytes(code.stack_bytes +
                  (code.has_unbounded_stack ? settings_for(grid).stack_limit() * unoptimised_stack_factor : 0)),
      deadlocks(device.order),
      device_(device),
      command_(is_trial ? Command() : device.take_launch(grid.context.launch)),
      group_count_(std::uint64_t{grid.groups[0]} * grid.groups[1] * grid.groups[2]),
      random_(device.settings.seed),
      arguments_{address_of(grid.arguments), argument_bytes, Object::Kind::constant, "the kernel's arguments"},
      code_start_(code_start),
      last_buffers_(code.sites.size()) {
  if (group_count_ >= UINT32_MAX)
    fail(errc::invalid_argument, "a grid of ", grid.groups, " groups is over the check device's limit of 2^32 - 2");
  if (device.settings.order == Settings::Order::reverse) first_group_ = group_step_ = group_count_ - 1;
  if (device.settings.order != Settings::Order::random || group_count_ == 0) return;
  first_group_ = random_() % group_count_;
  for (group_step_ = random_() % group_count_; std::gcd(group_step_, group_count_) != 1;) ++group_step_;
}

std::optional<Launch::Failure> Launch::run() {
  const std::size_t max_resident = max_resident_groups(group_threads);
  std::deque<std::unique_ptr<Group>> resident;
  std::unique_ptr<Group> spare;
  for (std::size_t time_slices = 0; !must_stop() && (has_unstarted_groups() || !resident.empty());) {
    if (has_unstarted_groups() && resident.size() < max_resident) {
      resident.push_back(spare ? std::move(spare) : std::make_unique<Group>(*this));
      resident.back()->start(++started_);
      deadlocks.note_progress();
    }
    std::unique_ptr<Group> group = std::move(resident.front());
    resident.pop_front();
    if (group->run()) {
      spare = std::move(group);
    } else {
      resident.push_back(std::move(group));
      if (++time_slices % resident.size() == 0) deadlocks.end_round();
    }
  }
  if (journal != nullptr) journal->close();
  if (is_trial) journal->undo();
  if (!problem_ && !is_trial) check_races_between_queues();
  if (has_finding()) blocks().free_all_of(request.context.launch);
  problem_.throw_if_any();
  return std::move(failure_);
}

void Launch::check_races_between_queues() {
  std::vector<std::pair<Buffer*, std::vector<Interval>>> accessed;
  accessed.reserve(buffers_.size());
  for (auto& [start, buffer] : buffers_) accessed.emplace_back(&buffer, buffer.history.intervals());
  if (std::ranges::any_of(program.sites, &image::CheckSite::acquires))
    for (const auto& [buffer, intervals] : accessed) buffer->open.acquire(command_, intervals);

  for (const auto& [buffer, intervals] : accessed) {
    const std::optional<CommandHistory::Race> race = buffer->open.record(command_, intervals);
    if (!race || failure_) continue;
    const Stamp stamp = buffer->history.stamp_at(race->kind, race->offset);
    failure_ = {{race->describe("at " + program.texts[program.sites[stamp.site].position]), Finding::Kind::race}, {}};
    std::ranges::copy(id_of(stamp.group), failure_->thread.group_id);
    for (std::uint32_t axis = 0, rest = stamp.rank; axis < 3; rest /= request.group_size[axis++])
      failure_->thread.local_id[axis] = rest % request.group_size[axis];
    weft_check_finding(failure_->finding.message.c_str());
  }
}

void Launch::note(Finding finding, const Thread& thread) {
  if (!failure_ || finding.kind == Finding::Kind::race) failure_ = {std::move(finding), thread};
}

const Object* Launch::object_at(Address address, std::uint32_t site, bool with_slack) {
  const Object*& last = last_buffers_[site];
  if (last != nullptr && last->contains(address)) return last;
  if (arguments_.contains(address)) return &arguments_;
  if (Blocks::Block* const block = blocks().find(address, with_slack)) {
    block->object.history = &heap_history_;
    return &block->object;
  }
  if (address - code_start_ >= program.code.bytes.size())
    return last = buffer_at(address, with_slack ? backend::BufferWatcher::gap_bytes : 0);

  const auto after =
      std::ranges::upper_bound(program.constants, address - code_start_, {}, &image::CheckObject::offset);
  if (after == program.constants.begin()) return nullptr;
  const image::CheckObject& constant = *std::prev(after);
  constant_ = {code_start_ + constant.offset, constant.bytes, Object::Kind::constant,
               program.texts[constant.name].c_str()};
  return constant_.contains(address, with_slack ? constant_slack : 0) ? &constant_ : nullptr;
}

const Object* Launch::buffer_at(Address address, std::uint64_t slack) {
  const std::optional<Buffers::Found> found = device_.buffers.at_or_before(address, request.context.launch);
  if (!found || address - found->start > found->bytes + slack) return nullptr;
  Buffer& buffer = buffers_.try_emplace(found->start, device_.buffers, found->start).first->second;
  buffer.object = {.start = found->start,
                   .bytes = found->bytes,
                   .kind = found->destroyed ? Object::Kind::destroyed_buffer : Object::Kind::buffer,
                   .name = "a buffer",
                   .written = buffer.open.shadow_at(found->start),
                   .history = &buffer.history,
                   .is_host_accessible = found->is_host_accessible};
  return found->is_host_accessible ? unified_block_at(address, buffer.object) : &buffer.object;
}

const Object* Launch::unified_block_at(Address address, const Object& buffer) {
  const Location location = kernel_numbered(request.context.kernel)->device.unified().locate(address);
  if (location.kind == Location::Kind::outside) return &buffer;
  if (location.kind == Location::Kind::past_buffer) return nullptr;
  const Address start = address - location.bytes_before;
  Object& block = unified_blocks_[start] = buffer;
  block.start = start;
  block.bytes = location.bytes_before + location.bytes_left;
  block.history_offset = start - buffer.start;
  block.written += block.history_offset;
  block.name = "a block of unified memory";
  if (location.kind == Location::Kind::destroyed) block.kind = Object::Kind::destroyed_buffer;
  return &block;
}

std::array<std::uint32_t, 3> Launch::id_of(std::uint32_t number) const {
  const std::uint64_t index = (first_group_ + (number - 1) * group_step_) % group_count_;
  const auto& [width, height, depth] = request.groups;
  return {static_cast<std::uint32_t>(index % width), static_cast<std::uint32_t>(index / width % height),
          static_cast<std::uint32_t>(index / width / height)};
}

std::uint64_t Launch::heap_size() {
  if (heap_size_ == 0) heap_size_ = settings_for(request).size();
  return heap_size_;
}

std::unique_ptr<Stack> Launch::take_stack() {
  // An overflow is noticed before a call, so there must be room for the frame that passes the limit.
  const std::size_t needed = stack_bytes + (program.has_unbounded_stack ? program.stack_bytes : 0) + stack_slack_bytes;
  auto& spares = device_.spare_stacks;
  while (!spares.empty() && spares.back()->stack_bytes() < needed) spares.pop_back();
  if (spares.empty()) {
    spares.reserve(std::bit_ceil(++device_.stacks_made));  // So that `recycle` cannot fail.
    return std::make_unique<Stack>(std::bit_ceil(needed), device_.stacks_made);
  }
  std::unique_ptr<Stack> stack = std::move(spares.back());
  spares.pop_back();
  stack->calls.clear();
  stack->variables.clear();
  return stack;
}

void Launch::recycle(std::unique_ptr<Stack> stack) noexcept { device_.spare_stacks.push_back(std::move(stack)); }

}  // namespace weft::runtime::check
