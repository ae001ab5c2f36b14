#include "runtime/backends/check/group.hpp"

#include "runtime/backends/check/launch.hpp"
#include "runtime/backends/check/ordering.hpp"
#include "runtime/core/message.hpp"

#include <weft/contract/operands.hpp>

#include <algorithm>

namespace weft::runtime::check {

constinit thread_local Thread* running = nullptr;

namespace {

using image::CheckCollective;
using State = Thread::State;

/// What a shuffle reads from a lane that has no thread, or whose thread has returned. As a float it is NaN.
constexpr std::uint32_t poison = 0xffbadbad;
constexpr std::size_t arena_tail_bytes = 4096;

void run_thread() {
  Thread& thread = *running;
  thread.group->launch.entry(thread.arguments);
  thread.state = State::finished;
  thread.stack->suspend();
}

bool wait_at_same_location(const Thread& a, const Thread& b) {
  return a.arrival.site == b.arrival.site &&
         std::ranges::equal(a.stack->calls, b.stack->calls, {}, &Stack::Call::site, &Stack::Call::site);
}

std::uint32_t source_lane(const Thread& thread) {
  const std::uint32_t lane = thread.subgroup_lane, operand = thread.arrival.operand;
  switch (static_cast<detail::shuffle_mode>(thread.arrival.mode)) {
    case detail::shuffle_mode::up: return lane - operand;
    case detail::shuffle_mode::down: return lane + operand;
    case detail::shuffle_mode::butterfly: return lane ^ operand;
    default: return operand % thread.subgroup_size;
  }
}

bool is_in(std::uint64_t lanes, std::uint32_t lane) { return lane < 64 && (lanes >> lane & 1) != 0; }

bool waits_for_lanes(const Thread& thread) { return thread.state == State::waiting && thread.arrival.lanes; }

/// Gives each of the lanes its result of a ballot or shuffle.
void exchange(std::span<Thread> subgroup, std::uint64_t lanes, CheckCollective which) {
  std::uint64_t votes = 0;
  for (const Thread& thread : subgroup)
    if (is_in(lanes, thread.subgroup_lane)) votes |= std::uint64_t{thread.arrival.word} << thread.subgroup_lane;
  for (Thread& thread : subgroup) {
    if (!is_in(lanes, thread.subgroup_lane)) continue;
    const std::uint32_t source = source_lane(thread);
    thread.received = which == CheckCollective::ballot ? votes
                      : is_in(lanes, source)           ? subgroup[source].arrival.word
                                                       : poison;
  }
}

std::string waiting_location(const Thread& thread) {
  const bool whole = thread.arrival.which == CheckCollective::barrier;
  return concat(whole ? "a barrier or group collective at " : "a subgroup collective at ",
                location_of(thread, thread.arrival.site));
}

}  // namespace

Group::Group(Launch& owner)
    : launch(owner),
      threads_(owner.group_threads),
      whole_{0, owner.group_threads},
      arena_(os::make_pages(
          owner.program.shared.back().offset + owner.request.context.dynamic_shared_bytes + arena_tail_bytes,
          "a group's shared memory")),
      histories_(owner.program.shared.size()) {
  const backend::Launch& request = launch.request;
  const std::uint32_t width = 1U << launch.subgroup_shift;
  for (std::uint32_t first = 0; first < whole_.size; first += width)
    subgroups_.push_back({first, std::min(width, whole_.size - first)});
  for (std::uint32_t rank = 0; rank < whole_.size; ++rank) {
    Thread& thread = threads_[rank];
    for (std::uint32_t axis = 0, rest = rank; axis < 3; rest /= request.group_size[axis++]) {
      thread.local_id[axis] = rest % request.group_size[axis];
      thread.group_size[axis] = request.group_size[axis];
      thread.group_count[axis] = request.groups[axis];
    }
    thread.subgroup_size = width;
    thread.subgroup_lane = rank % width;
    thread.shared = arena_.get();
    thread.arguments = request.arguments;
    thread.context = request.context;
    thread.group = this;
    thread.rank = rank;
  }

  std::size_t total = 0;
  for (const image::CheckObject& variable : launch.program.shared) {
    const bool is_dynamic = &variable == &launch.program.shared.back();
    shared_.push_back({.start = address_of(&arena_[variable.offset]),
                       .bytes = is_dynamic ? request.context.dynamic_shared_bytes : variable.bytes,
                       .kind = Object::Kind::shared,
                       .name = launch.program.texts[variable.name].c_str(),
                       .history = &histories_[shared_.size()]});
    total += shared_.back().bytes;
  }
  written_.resize(total);
  for (std::uint8_t* shadow = written_.data(); Object& object : shared_)
    object.written = std::exchange(shadow, shadow + object.bytes);
}

Group::~Group() {
  for (Thread& thread : threads_) retire(thread);
}

void Group::start(std::uint32_t new_number) {
  number = new_number;
  time = barrier_time = 0;
  release_clocks.clear();
  std::ranges::fill(written_, 0);
  const std::array<std::uint32_t, 3> id = launch.id_of(number);
  for (Thread& thread : threads_) {
    retire(thread);
    std::ranges::copy(id, thread.group_id);
    thread.clocks = {};
    thread.repeats = 0;
    thread.state = State::ready;
  }
  whole_ = {whole_.first, whole_.size, whole_.size};
  for (Team& team : subgroups_) team = {team.first, team.size, team.size};
  ready_.clear();
  wake(whole_);
}

bool Group::run() {
  for (std::uint32_t yields = 0; (!ready_.empty() || release_converged_lanes()) && !launch.must_stop();) {
    Thread& thread = *ready_.front();
    ready_.pop_front();
    resume(thread);
    if (thread.state == State::finished) {
      note_return(thread);
    } else if (thread.state == State::ready && ++yields > whole_.size) {
      return launch.has_finding();  // After a finding, stop: it may be polling for the thread that failed.
    }
  }
  if (whole_.live == 0 || launch.has_finding()) return true;
  // Blame a thread that waits for its subgroup, which is nearer the cause than one that waits for the whole group.
  const auto partial = std::ranges::find_if(subgroups_, [](const Team& team) { return team.arrived != 0; });
  const auto masked = std::ranges::find_if(threads_, waits_for_lanes);
  Thread& stranded =
      masked != threads_.end() ? *masked : threads_[(partial != subgroups_.end() ? *partial : whole_).earliest->rank];
  stranded.state = State::stranded;
  resume(stranded);
  return true;
}

std::uint64_t Group::arrive_and_wait(Thread& thread, const Thread::Arrival& arrival) {
  thread.arrival = arrival;
  thread.state = State::waiting;
  Team& team = team_of(thread);
  if (team.arrived == 0) team.earliest = &thread;
  // A thread that fails here must not count as arrived, or the team would continue and wake it.
  if (!wait_at_same_location(thread, *team.earliest)) diverged(thread, *team.earliest);
  if (++team.arrived == team.live) complete(team);
  suspend(thread);
  if (thread.state == State::stranded)
    diverged(thread, *std::ranges::find_if(members(team), [&](const Thread& other) {
               return other.state != State::finished && !wait_at_same_location(thread, other);
             }));
  return thread.received;
}

std::uint64_t Group::wait_for_lanes(Thread& thread, const Thread::Arrival& arrival) {
  thread.arrival = arrival;
  if (arrival.lanes != 0U && !is_in(arrival.lanes.value_or(0), thread.subgroup_lane))
    throw Finding{concat("the mask of ", waiting_location(thread), " leaves out the lane that calls it")};
  thread.state = State::waiting;
  if (arrival.lanes != 0U && awaited_by(thread) == nullptr) complete_masked(thread);
  suspend(thread);
  if (thread.state == State::stranded) diverged(thread, *awaited_by(thread));
  return thread.received;
}

std::uint64_t Group::lanes_beside(const Thread& thread) {
  std::uint64_t lanes = std::uint64_t{1} << thread.subgroup_lane;
  for (const Thread& other : members(team_of(thread)))
    if (waits_for_lanes(other) && other.arrival.lanes == thread.arrival.lanes && wait_at_same_location(thread, other))
      lanes |= std::uint64_t{1} << other.subgroup_lane;
  return lanes;
}

const Thread* Group::awaited_by(const Thread& thread) {
  const std::uint64_t missing = thread.arrival.lanes.value_or(0) & ~lanes_beside(thread);
  for (const Thread& other : members(team_of(thread)))
    if (is_in(missing, other.subgroup_lane) && other.state != State::finished) return &other;
  return nullptr;
}

void Group::complete_masked(const Thread& thread) {
  const std::uint64_t lanes = lanes_beside(thread);
  const std::span<Thread> subgroup = members(team_of(thread));
  const bool is_barrier = thread.arrival.which == CheckCollective::subgroup_barrier;
  VectorClock joined;
  for (const Thread& each : subgroup)
    if (is_barrier && is_in(lanes, each.subgroup_lane)) joined |= clock_of(each);
  if (!is_barrier) exchange(subgroup, lanes, thread.arrival.which);
  for (Thread& each : subgroup) {
    if (!is_in(lanes, each.subgroup_lane)) continue;
    if (is_barrier) each.clocks.known = joined;
    each.state = State::ready;
    ready_.push_back(&each);
  }
  launch.apply_order(ready_.end() - std::popcount(lanes), ready_.end());
}

bool Group::release_converged_lanes() {
  // The lanes at the earliest site go first, and so may catch up with the others.
  const Thread* first = nullptr;
  for (const Thread& thread : threads_)
    if (waits_for_lanes(thread) && thread.arrival.lanes == 0U &&
        (first == nullptr || thread.arrival.site < first->arrival.site))
      first = &thread;
  if (first != nullptr) complete_masked(*first);
  return first != nullptr;
}

void Group::yield(Thread& thread, std::uint32_t site) {
  if (launch.deadlocks.has_found_deadlock())
    throw Finding{concat("deadlock: a loop at ", location_of(thread, site),
                         " waits for memory that no running thread will change",
                         launch.has_unstarted_groups() ? "; some groups cannot start until others have ended" : "")};
  ready_.push_back(&thread);
  suspend(thread);
}

const Object* Group::shared_at_or_before(Address address) const {
  if (address - address_of(arena_.get()) >= arena_.get_deleter().bytes) return nullptr;
  const Object* found = shared_.data();
  while (found != &shared_.back() && found[1].start <= address) ++found;
  return found;
}

std::uint32_t Group::subgroup_barrier_time(const Thread& thread) const {
  return subgroups_[thread.rank >> launch.subgroup_shift].barrier_time;
}

Group::Team& Group::team_of(const Thread& thread) {
  return thread.arrival.which == CheckCollective::barrier ? whole_ : subgroups_[thread.rank >> launch.subgroup_shift];
}

void Group::wake(const Team& team) {
  for (Thread& thread : members(team)) {
    if (thread.state == State::finished) continue;
    thread.state = State::ready;
    ready_.push_back(&thread);
  }
  launch.apply_order(ready_.end() - team.live, ready_.end());
}

void Group::complete(Team& team) {
  const std::span<Thread> threads = members(team);
  const CheckCollective which = team.earliest->arrival.which;
  if (which == CheckCollective::ballot || which == CheckCollective::shuffle) {
    std::uint64_t lanes = 0;
    for (const Thread& thread : threads)
      if (thread.state != State::finished) lanes |= std::uint64_t{1} << thread.subgroup_lane;
    exchange(threads, lanes, which);
  } else {
    (which == CheckCollective::barrier ? barrier_time : team.barrier_time) = ++time;
    VectorClock joined;
    for (const Thread& thread : threads) joined |= thread.clocks.known;
    if (!joined.empty())
      for (Thread& thread : threads) thread.clocks.known = joined;
  }
  team.arrived = 0;
  wake(team);
}

void Group::note_return(Thread& thread) {
  retire(thread);
  launch.deadlocks.note_progress();
  for (Team* team : {&subgroups_[thread.rank >> launch.subgroup_shift], &whole_}) {
    --team->live;
    if (team->live != 0 && team->arrived == team->live) complete(*team);
  }
  for (const Thread& other : members(subgroups_[thread.rank >> launch.subgroup_shift]))
    if (waits_for_lanes(other) && other.arrival.lanes != 0U && awaited_by(other) == nullptr) complete_masked(other);
}

void Group::suspend(Thread& thread) {
  if (launch.deadlocks.is_watching()) launch.deadlocks.before_suspending(thread);
  thread.stack->suspend();
}

void Group::resume(Thread& thread) {
  if (!thread.stack) {
    thread.stack = launch.take_stack();
    thread.stack->start(run_thread);
  }
  running = &thread;
  thread.stack->resume();
}

void Group::retire(Thread& thread) {
  if (thread.stack) launch.recycle(std::move(thread.stack));
}

void Group::diverged(const Thread& thread, const Thread& other) const {
  throw Finding{concat("divergence: ", waiting_location(thread), " is not reached by thread ",
                       coordinates(other.rank, other.group_size), ", which waits at ", waiting_location(other))};
}

}  // namespace weft::runtime::check
