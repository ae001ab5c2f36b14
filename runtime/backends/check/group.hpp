// Runs a group's threads in turn, each until it has to wait for the others.
#pragma once

#include "runtime/backends/check/object.hpp"
#include "runtime/backends/check/thread.hpp"

#include <deque>
#include <span>

namespace weft::runtime::check {

class Launch;

/// The thread whose code is running on this one of the host's.
extern constinit thread_local Thread* running;

/// Serves one group of a launch after another.
class Group {
 public:
  explicit Group(Launch& owner);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  void start(std::uint32_t new_number);
  /// Gives false if it stopped because its threads were polling, perhaps for another group.
  bool run();

  // These two are called by the running thread, and return when its turn has come again.
  std::uint64_t meet(Thread& thread, const Thread::Offer& offer);
  void yield(Thread& thread, std::uint32_t site);

  /// The last shared variable that starts at or before an address; null outside the group's arena.
  const Object* shared_at_or_before(Address address) const;
  std::uint32_t subgroup_barrier_time(const Thread& thread) const;

  Launch& launch;
  std::uint32_t number = 0;  ///< as in a `Stamp`
  std::uint32_t time = 0, barrier_time = 0;
  Publications published;

 private:
  /// The whole group, or a subgroup.
  struct Team {
    std::uint32_t first, size;
    std::uint32_t live = 0;  ///< threads that have not returned
    std::uint32_t arrived = 0, barrier_time = 0;
    const Thread* earliest = nullptr;  ///< of those who have arrived
  };

  Team& team_of(const Thread& thread);
  std::span<Thread> members(const Team& team) { return std::span(threads_).subspan(team.first, team.size); }
  void wake(const Team& team);
  void complete(Team& team);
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
