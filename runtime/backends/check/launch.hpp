// Runs one grid on one core, until it ends or a bug is found.
#pragma once

#include "runtime/backends/check/buffers.hpp"
#include "runtime/backends/check/deadlocks.hpp"
#include "runtime/backends/check/group.hpp"
#include "runtime/backends/check/heap.hpp"
#include "runtime/backends/check/journal.hpp"
#include "runtime/backends/check/settings.hpp"
#include "runtime/core/saved_error.hpp"

#include <algorithm>
#include <random>

namespace weft::runtime::check {

/// The state that all launches on a check device share.
struct DeviceState {
  /// Stores a submitted launch's `Command` under the launch's number, until it runs.
  void add_launch(std::uint32_t number, Command command);
  Command take_launch(std::uint32_t number);

  Settings settings;
  Buffers buffers;
  QueueOrder order;
  std::mutex submitting;  ///< guards `submitted`
  std::map<std::uint32_t, Command> submitted;
  std::mutex running;  ///< held by the running launch; guards the members below
  Blocks blocks;
  std::vector<std::unique_ptr<Stack>> spare_stacks;
  std::size_t stacks_made = 0;
};

class Launch {
 public:
  struct Failure {
    Finding finding;
    image::CheckThread thread;
  };

  /// A launch with a `trial_size` has subgroups of that size, prints nothing, and undoes its writes with `record`.
  Launch(DeviceState& device, const image::CheckProgram& code, Address code_start, const backend::Launch& grid,
         std::uint32_t argument_bytes, Journal* record, std::uint32_t trial_size = 0);

  std::optional<Failure> run();

  /// Records a finding. A read of unwritten memory may really be a race, so the other threads continue. If one of them
  /// then writes there, the race is reported instead.
  void note(Finding finding, const Thread& thread);
  /// Stops the launch for an error that is not the kernel's fault.
  void abort(SavedError problem) { problem_ = std::move(problem); }
  bool has_finding() const { return failure_ || problem_; }
  bool must_stop() const { return problem_ || (failure_ && failure_->finding.kind != Finding::Kind::unwritten); }

  bool has_unstarted_groups() const { return started_ < group_count_; }

  /// Returns the argument block, constant, buffer or heap block that contains an address, or null if none does.
  const Object* object_at(Address address, std::uint32_t site, bool with_slack);

  /// Returns the grid coordinates of the group with this starting number.
  std::array<std::uint32_t, 3> id_of(std::uint32_t number) const;

  template <class Iterator> void apply_order(const Iterator& first, const Iterator& last) {
    if (device_.settings.order == Settings::Order::reverse) std::reverse(first, last);
    if (device_.settings.order == Settings::Order::random) std::shuffle(first, last, random_);
  }

  Blocks& blocks() const { return device_.blocks; }
  std::uint64_t heap_size();

  std::unique_ptr<Stack> take_stack();
  void recycle(std::unique_ptr<Stack> stack) noexcept;

  const image::CheckProgram& program;
  const backend::Launch& request;
  Journal* const journal;  ///< may be null
  const bool is_trial;
  const image::CheckEntry entry;
  const std::uint32_t group_threads, subgroup_shift;
  const std::uint64_t stack_bytes;  ///< the most that a thread's frames may take
  ReleaseClocks release_clocks;
  DeadlockDetector deadlocks;

 private:
  struct Buffer {
    Buffer(Buffers& buffers, Address start) : open(buffers, start) {}

    OpenBuffer open;
    Object object;
    History history;
  };

  const Object* buffer_at(Address address, std::uint64_t slack);
  /// Narrows a buffer to the block at an address, if it is a chunk of unified memory.
  const Object* unified_block_at(Address address, const Object& buffer);
  /// Checks everything that the launch has accessed against the commands of other queues.
  void check_races_between_queues();

  DeviceState& device_;
  Command command_;
  const std::uint64_t group_count_;
  std::uint32_t started_ = 0;
  std::uint64_t first_group_ = 0, group_step_ = 1;
  std::minstd_rand random_;

  const Object arguments_;
  const Address code_start_;
  Object constant_;
  History heap_history_;
  std::uint64_t heap_size_ = 0;  ///< 0 until it is needed
  std::map<Address, Buffer> buffers_;
  std::map<Address, Object> unified_blocks_;
  std::vector<const Object*> last_buffers_;  ///< for each site, the buffer that it last accessed

  std::optional<Failure> failure_;
  SavedError problem_;
};

/// Returns how many groups stay resident, and let others start, while they poll.
std::uint32_t max_resident_groups(std::uint32_t group_threads);

}  // namespace weft::runtime::check
