// Schedules a group's threads cooperatively: each runs until it has to wait for the others.
#pragma once

#include "runtime/backends/check/object.hpp"
#include "runtime/backends/check/thread.hpp"

#include <deque>
#include <span>

namespace weft::runtime::check {

class Launch;

/// The kernel thread that is running on this host thread.
extern constinit thread_local Thread* running;

/// The state of one running group. It is reused for later groups of the same launch.
class Group {
 public:
  explicit Group(Launch& owner);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  void start(std::uint32_t new_number);
  /// Runs the group's threads. Returns false if it stopped early because they were polling, perhaps for another group.
  bool run();

  /// Blocks the running thread at a barrier or collective until its team has arrived, and returns the collective's
  /// result.
  std::uint64_t arrive_and_wait(Thread& thread, const Thread::Arrival& arrival);
  /// Does the same for a collective of only some lanes.
  std::uint64_t wait_for_lanes(Thread& thread, const Thread::Arrival& arrival);
  /// Suspends the running thread, which is polling, until the other ready threads have run.
  void yield(Thread& thread, std::uint32_t site);

  /// Returns the last shared variable that starts at or before an address, or null outside the group's shared memory.
  const Object* shared_at_or_before(Address address) const;
  std::uint32_t subgroup_barrier_time(const Thread& thread) const;

  Launch& launch;
  std::uint32_t number = 0;  ///< as in a `Stamp`
  std::uint32_t time = 0, barrier_time = 0;
  ReleaseClocks release_clocks;

 private:
  /// The threads that synchronise together: the whole group, or one subgroup.
  struct Team {
    std::uint32_t first, size;
    std::uint32_t live = 0;  ///< threads that have not returned
    std::uint32_t arrived = 0, barrier_time = 0;
    const Thread* earliest = nullptr;  ///< the first thread that arrived
  };

  Team& team_of(const Thread& thread);
  std::span<Thread> members(const Team& team) { return std::span(threads_).subspan(team.first, team.size); }
  void wake(const Team& team);
  void complete(Team& team);
  /// Returns the lanes that wait at the same masked collective as this thread.
  std::uint64_t lanes_beside(const Thread& thread);
  /// Returns a thread that the masked collective of this one still waits for, or null.
  const Thread* awaited_by(const Thread& thread);
  void complete_masked(const Thread& thread);
  /// Lets the lanes that asked who runs with them go on, and returns whether there were any.
  bool release_converged_lanes();
  /// A thread that has returned counts as having arrived at every later barrier and collective.
  void note_return(Thread& thread);
  void suspend(Thread& thread);
  void resume(Thread& thread);
  void retire(Thread& thread);
  [[noreturn]] void diverged(const Thread& thread, const Thread& other) const;

  std::vector<Thread> threads_;
  Team whole_;
  std::vector<Team> subgroups_;
  std::deque<Thread*> ready_;

  os::Pages arena_;
  std::vector<std::uint8_t> written_;
  std::vector<History> histories_;
  std::vector<Object> shared_;
};

}  // namespace weft::runtime::check
