// Runs one grid, on one core, until it ends or something is found.
#pragma once

#include "runtime/backends/check/buffers.hpp"
#include "runtime/backends/check/deadlocks.hpp"
#include "runtime/backends/check/group.hpp"
#include "runtime/backends/check/settings.hpp"
#include "runtime/core/saved_error.hpp"

#include <algorithm>
#include <random>

namespace weft::runtime::check {

/// What all launches on a device share.
struct Machine {
  /// Keeps a submitted launch's place in the order of commands, under its number, until it runs.
  void add_launch(std::uint32_t number, Command command);
  Command take_launch(std::uint32_t number);

  Settings settings;
  Buffers buffers;
  QueueOrder order;
  std::mutex submitting;  ///< for `submitted`
  std::map<std::uint32_t, Command> submitted;
  std::mutex running;  ///< held by a launch, for what follows
  std::vector<std::unique_ptr<Stack>> spare_stacks;
  std::size_t stacks_made = 0;
};

class Launch {
 public:
  struct Failure {
    Finding finding;
    image::CheckThread thread;
  };

  Launch(Machine& machine, const image::CheckProgram& code, Address code_start, const backend::Launch& grid,
         std::uint32_t argument_bytes);

  std::optional<Failure> run();

  /// A read of unwritten memory may only have come too early. So the other threads go on, and if one of them
  /// then writes there, the race is reported in its place.
  void note(Finding finding, const Thread& thread);
  /// For what is not the kernel's fault.
  void abort(SavedError problem) { problem_ = std::move(problem); }
  bool has_finding() const { return failure_ || problem_; }
  bool must_stop() const { return problem_ || (failure_ && failure_->finding.kind != Finding::Kind::unwritten); }

  bool has_unstarted_groups() const { return started_ < group_count_; }

  /// The argument block, constant or buffer that reaches an address; null if none does.
  const Object* object_at(Address address, std::uint32_t site, bool with_slack);

  /// Where in the grid the group is that started as this number.
  std::array<std::uint32_t, 3> id_of(std::uint32_t number) const;

  template <class Iterator> void arrange(const Iterator& first, const Iterator& last) {
    if (machine_.settings.order == Settings::Order::reverse) std::reverse(first, last);
    if (machine_.settings.order == Settings::Order::random) std::shuffle(first, last, random_);
  }

  std::unique_ptr<Stack> take_stack();
  void give_back(std::unique_ptr<Stack> stack) noexcept;

  const image::CheckProgram& program;
  const backend::Launch& shape;
  const image::CheckEntry entry;
  const std::uint32_t group_threads, subgroup_shift;
  Publications published;
  DeadlockDetector deadlocks;

 private:
  struct Buffer {
    Buffer(Buffers& buffers, Address start) : open(buffers, start) {}

    OpenBuffer open;
    Object object;
    History history;
  };

  const Object* buffer_at(Address address, std::uint64_t slack);
  /// Compares all that the launch has accessed with the commands of other queues.
  void check_races_between_queues();

  Machine& machine_;
  Command command_;
  const std::uint64_t group_count_;
  std::uint32_t started_ = 0;
  std::uint64_t first_group_ = 0, group_step_ = 1;
  std::minstd_rand random_;

  const Object arguments_;
  const Address code_start_;
  Object constant_;
  std::map<Address, Buffer> buffers_;
  std::vector<const Object*> last_buffers_;  ///< of each site

  std::optional<Failure> failure_;
  SavedError problem_;
};

}  // namespace weft::runtime::check
