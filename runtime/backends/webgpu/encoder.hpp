// Gathers the commands of all of a device's streams into submissions to its one queue.
#pragma once

#include "runtime/backends/common/watchdog.hpp"
#include "runtime/backends/webgpu/gpu.hpp"

#include <map>

namespace weft::runtime::webgpu {

/// A point among the commands.
struct Mark : RefCounted {
  Submission submission = 0;  ///< 0 until the mark has been placed
  /// Once that submission has finished, when the device reached the mark. Without timestamps, when the host saw that.
  std::uint64_t ticks = 0;
};

/// Commands run in the order of the calls. A call blocks only when much work is unfinished, or as it says. Not
/// thread-safe.
class Encoder {
 public:
  /// The most bytes in one `upload` or `download`.
  static constexpr std::uint64_t max_transfer_bytes = std::uint64_t{16} << 20;
  static constexpr std::uint32_t max_input_bytes = 64 << 10;

  Encoder(Gpu& gpu, bool has_timestamps);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder();

  Gpu& gpu() const { return gpu_; }
  /// Throws if memory is exhausted.
  Buffer create_buffer(BufferKind kind, std::uint64_t bytes);
  /// Destroys a buffer that earlier commands may use.
  void destroy(Buffer buffer);
  void destroy(Pipeline pipeline);
  void trim();

  /// Announces the commands that follow, so that no submission runs for long.
  void begin(const watchdog::Work& work);
  void copy(Buffer to, std::uint64_t to_offset, const BufferRange& from);
  void clear(const BufferRange& range);
  /// The pipeline's layout is a uniform binding for `inputs`, unless they are empty, and then those for `ranges`.
  void dispatch(Pipeline pipeline, std::span<const std::byte> inputs, std::span<const BufferRange> ranges,
                const std::array<std::uint32_t, 3>& groups);
  /// The offset and the size are multiples of 4.
  void upload(Buffer to, std::uint64_t offset, std::span<const std::byte> bytes);
  /// The range may have any alignment.
  void download(void* to, const BufferRange& from);
  /// Blocks until no download is still to write to this range of the host's.
  void await_downloads_to(std::span<const std::byte> bytes);
  /// Returns the driver's encoder, for commands that the program records itself, or null.
  void* lend();
  void place(const Ref<Mark>& mark);
  double seconds_between(const Mark& start, const Mark& end) const;

  /// Returns the submission that has, or will have, the latest command.
  Submission latest() const { return submitted_ + (has_commands_ ? 1 : 0); }
  /// Returns whether a submission would cost little beside the commands that are waiting for one.
  bool is_worth_submitting();
  bool has_unsubmitted() const { return has_commands_; }
  void submit_through(Submission submission);
  /// Returns the last submission that has finished.
  Submission poll();
  void finish();

 private:
  struct Batch {
    watchdog::Load load = {};
    std::vector<Download> downloads;
    BufferRange read_back = {};  ///< its offset is how much is used
    std::uint64_t staged_bytes = 0;
    /// A timestamp for each of these, at its position. A null one starts or ends an untimed launch.
    std::vector<Ref<Mark>> marks;
    std::array<std::uint64_t, max_timestamps> ticks = {};
    std::uint64_t submitted_at = 0;
  };

  Batch& batch(Submission submission) { return batches_[submission % batches_.size()]; }
  Batch& open() { return batch(submitted_ + 1); }
  std::uint32_t stage(std::span<const std::byte> bytes);
  BindGroup bind_group(Pipeline pipeline, std::size_t input_bytes, std::span<const BufferRange> ranges);
  void forget_bind_groups();
  void reserve_read_back(std::uint64_t bytes);
  void add_download(void* to, const BufferRange& from);
  void prepare_timestamps();
  void add_timestamp(Ref<Mark> mark);
  void end_timing();
  void submit();
  void retire(Batch& batch);

  Gpu& gpu_;
  const bool has_timestamps_;
  std::vector<Batch> batches_{max_unfinished_submissions};  ///< a ring
  Submission submitted_ = 0, retired_ = 0;
  bool has_commands_ = false, has_recorded_ = false, is_timing_ = false;
  std::uint64_t staged_bytes_ = 0;
  watchdog::TimeEstimator estimator_;

  /// What the open batch will write to `input_buffer_`. The queue orders that write, so each batch starts at 0.
  std::vector<std::byte> inputs_;
  Buffer input_buffer_ = Buffer::none, tick_buffer_ = Buffer::none;
  std::vector<BufferRange> spare_read_backs_;
  std::pair<Pipeline, std::vector<BufferRange>> wanted_group_;
  std::map<std::pair<Pipeline, std::vector<BufferRange>>, BindGroup> bind_groups_;
};

}  // namespace weft::runtime::webgpu
