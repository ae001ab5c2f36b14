#include "runtime/backends/webgpu/encoder.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>
#include <bit>

namespace weft::runtime::webgpu {
namespace {

constexpr std::size_t input_buffer_bytes = 256 << 10;
/// A larger upload ends the submission instead of being copied twice.
constexpr std::size_t max_staged_upload_bytes = 16 << 10;
constexpr std::size_t max_bind_groups = 4096;
constexpr std::uint64_t max_staged_bytes = std::uint64_t{256} << 20;
constexpr std::uint64_t tick_bytes = max_timestamps * sizeof(std::uint64_t), min_read_back_bytes = 64 << 10;

std::uint64_t host_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

Encoder::Encoder(Gpu& gpu, bool has_timestamps) : gpu_(gpu), has_timestamps_(has_timestamps) {
  // Enough for launches, which must not allocate.
  inputs_.reserve(input_buffer_bytes);
  spare_read_backs_.reserve(batches_.size());
  for (Batch& each : batches_) {
    each.downloads.reserve(1);
    each.marks.reserve(2);
  }
}

Encoder::~Encoder() {
  forget_bind_groups();
  trim();
  for (const Buffer buffer : {input_buffer_, tick_buffer_})
    if (buffer != Buffer::none) gpu_.destroy(buffer);
}

Buffer Encoder::create_buffer(BufferKind kind, std::uint64_t bytes) {
  const Buffer buffer = gpu_.create_buffer(kind, bytes);
  if (buffer == Buffer::none)
    fail(errc::out_of_memory, "out of memory: WebGPU cannot allocate ", bytes, " bytes that a command needs");
  return buffer;
}

void Encoder::destroy(Buffer buffer) {
  submit();
  forget_bind_groups();
  gpu_.destroy(buffer);
}

void Encoder::destroy(Pipeline pipeline) {
  submit();
  forget_bind_groups();
  gpu_.destroy(pipeline);
}

void Encoder::trim() {
  for (const BufferRange& spare : spare_read_backs_) gpu_.destroy(spare.buffer);
  spare_read_backs_.clear();
}

void Encoder::begin(const watchdog::Work& work) {
  const watchdog::Work estimate = estimator_.estimate(work);
  const bool is_timed = estimate.untimed != 0 && has_timestamps_;
  if (!open().load.has_room_for(estimate) || (is_timed && open().marks.size() + 2 > max_timestamps)) submit();
  if (is_timed) {
    prepare_timestamps();
    add_timestamp({});
    is_timing_ = true;
  }
  open().load.add(estimate);
  has_commands_ = true;
}

void Encoder::copy(Buffer to, std::uint64_t to_offset, const BufferRange& from) {
  has_commands_ = has_recorded_ = true;
  gpu_.copy(to, to_offset, from);
}

void Encoder::clear(const BufferRange& range) {
  has_commands_ = has_recorded_ = true;
  gpu_.clear(range);
}

void Encoder::dispatch(Pipeline pipeline, std::span<const std::byte> inputs, std::span<const BufferRange> ranges,
                       const std::array<std::uint32_t, 3>& groups) {
  const std::uint32_t offset = inputs.empty() ? 0 : stage(inputs);
  const BindGroup group = bind_group(pipeline, inputs.size(), ranges);
  has_commands_ = has_recorded_ = true;
  gpu_.dispatch(pipeline, group, offset, groups);
}

void Encoder::upload(Buffer to, std::uint64_t offset, std::span<const std::byte> bytes) {
  if (has_recorded_ && bytes.size() <= max_staged_upload_bytes) {
    const std::uint32_t staged_at = stage(bytes);
    return copy(to, offset, {input_buffer_, staged_at, bytes.size()});
  }
  if (has_recorded_ || open().staged_bytes >= max_transfer_bytes) submit();
  has_commands_ = true;
  gpu_.write(to, offset, bytes);
  open().staged_bytes += bytes.size();
}

void Encoder::download(void* to, const BufferRange& from) {
  reserve_read_back(round_up(from.offset % 4 + from.bytes, 4));
  add_download(to, from);
}

void Encoder::await_downloads_to(std::span<const std::byte> bytes) {
  const auto overlaps = [&](const Download& each) {
    return address_of(each.to) < address_of(bytes.data()) + bytes.size() &&
           address_of(bytes.data()) < address_of(each.to) + each.bytes;
  };
  for (Submission submission = submitted_ + 1; submission > retired_; --submission) {
    if (std::ranges::none_of(batch(submission).downloads, overlaps)) continue;
    submit_through(submission);
    gpu_.wait(submission);
    poll();
    return;
  }
}

void* Encoder::lend() {
  submit();
  begin({});
  has_recorded_ = true;
  return gpu_.native_encoder();
}

void Encoder::place(const Ref<Mark>& mark) {
  if (open().marks.size() + (is_timing_ ? 2 : 1) > max_timestamps) submit();
  if (has_timestamps_) prepare_timestamps();
  end_timing();
  add_timestamp(mark);
  mark->submission = submitted_ + 1;
}

double Encoder::seconds_between(const Mark& start, const Mark& end) const {
  return static_cast<double>(static_cast<std::int64_t>(end.ticks - start.ticks)) *
         (has_timestamps_ ? gpu_.seconds_per_tick() : 1e-9);
}

bool Encoder::is_worth_submitting() {
  const watchdog::Load& load = open().load;
  return load.untimed != 0 || load.time >= watchdog::budget / 10;
}

void Encoder::submit_through(Submission submission) {
  if (submission > submitted_) submit();
}

Submission Encoder::poll() {
  for (const Submission finished = gpu_.poll(); retired_ < finished;) {
    Batch& done = batch(++retired_);
    retire(done);
    done.downloads.clear();
    done.marks.clear();
    done = {.downloads = std::move(done.downloads), .marks = std::move(done.marks)};
  }
  return retired_;
}

void Encoder::finish() {
  submit();
  gpu_.wait(submitted_);
  poll();
}

/// Returns where the bytes will be in `input_buffer_`. May submit.
std::uint32_t Encoder::stage(std::span<const std::byte> bytes) {
  if (input_buffer_ == Buffer::none) input_buffer_ = create_buffer(BufferKind::inputs, input_buffer_bytes);
  if (round_up(inputs_.size(), binding_alignment) + bytes.size() > input_buffer_bytes) submit();
  const std::uint32_t offset = round_up(inputs_.size(), binding_alignment);
  inputs_.resize(offset + bytes.size());
  std::ranges::copy(bytes, inputs_.begin() + offset);
  return offset;
}

BindGroup Encoder::bind_group(Pipeline pipeline, std::size_t input_bytes, std::span<const BufferRange> ranges) {
  auto& [wanted_pipeline, wanted_ranges] = wanted_group_;
  wanted_pipeline = pipeline;
  wanted_ranges.assign(input_bytes != 0 ? 1 : 0, {input_buffer_, 0, input_bytes});
  wanted_ranges.insert(wanted_ranges.end(), ranges.begin(), ranges.end());
  if (const auto known = bind_groups_.find(wanted_group_); known != bind_groups_.end()) return known->second;
  if (bind_groups_.size() == max_bind_groups) forget_bind_groups();
  return bind_groups_.emplace(wanted_group_, gpu_.create_bind_group(pipeline, wanted_ranges)).first->second;
}

void Encoder::forget_bind_groups() {
  for (const auto& [key, group] : bind_groups_) gpu_.destroy(group);
  bind_groups_.clear();
}

/// Gives the open batch a read-back buffer with room for these bytes, and for its timestamps. May submit.
void Encoder::reserve_read_back(std::uint64_t bytes) {
  if (open().read_back.offset + bytes + tick_bytes <= open().read_back.bytes) return;
  // A buffer that only the timestamps have reserved can still be exchanged.
  if (open().read_back.offset != 0) submit();
  const std::uint64_t size = std::max(std::bit_ceil(bytes), min_read_back_bytes) + tick_bytes;
  poll();
  auto spare = std::ranges::find(spare_read_backs_, size, &BufferRange::bytes);
  if (spare == spare_read_backs_.end())
    spare = spare_read_backs_.insert(spare, {create_buffer(BufferKind::read_back, size), 0, size});
  std::swap(open().read_back, *spare);
  if (spare->buffer == Buffer::none) spare_read_backs_.erase(spare);
}

void Encoder::add_download(void* to, const BufferRange& from) {
  BufferRange& read_back = open().read_back;
  const std::uint64_t skipped = from.offset % 4, bytes = round_up(skipped + from.bytes, 4);
  copy(read_back.buffer, read_back.offset, {from.buffer, from.offset - skipped, bytes});
  open().downloads.push_back({to, read_back.offset + skipped, from.bytes});
  read_back.offset += bytes;
}

/// Allocates what `submit` needs to read timestamps back, so that it cannot run out of memory.
void Encoder::prepare_timestamps() {
  if (tick_buffer_ == Buffer::none) tick_buffer_ = create_buffer(BufferKind::storage, tick_bytes);
  reserve_read_back(0);
}

void Encoder::add_timestamp(Ref<Mark> mark) {
  has_commands_ = true;
  if (has_timestamps_) {
    has_recorded_ = true;
    gpu_.write_timestamp(open().marks.size());
  }
  open().marks.push_back(std::move(mark));
}

void Encoder::end_timing() {
  if (std::exchange(is_timing_, false)) add_timestamp({});
}

void Encoder::submit() {
  if (!has_commands_) return;
  end_timing();
  Batch& batch = open();
  if (const std::size_t count = batch.marks.size(); count != 0 && has_timestamps_) {
    gpu_.resolve_timestamps(count, tick_buffer_);
    add_download(batch.ticks.data(), {tick_buffer_, 0, count * sizeof(std::uint64_t)});
  }
  if (!inputs_.empty()) gpu_.write(input_buffer_, 0, inputs_);
  batch.submitted_at = host_nanoseconds();
  submitted_ = gpu_.submit(batch.read_back.buffer, batch.downloads);
  staged_bytes_ += batch.staged_bytes += batch.read_back.bytes;
  inputs_.clear();
  has_commands_ = has_recorded_ = false;
  while (submitted_ - poll() == batches_.size() || staged_bytes_ > max_staged_bytes) gpu_.wait(retired_ + 1);
}

void Encoder::retire(Batch& batch) {
  staged_bytes_ -= batch.staged_bytes;
  if (batch.read_back.buffer != Buffer::none)
    spare_read_backs_.push_back({batch.read_back.buffer, 0, batch.read_back.bytes});
  if (!has_timestamps_) batch.ticks.fill(host_nanoseconds());
  std::optional<std::uint64_t> start, end;
  for (std::size_t i = 0; i < batch.marks.size(); ++i) {
    if (batch.marks[i]) batch.marks[i]->ticks = batch.ticks[i];
    if (!batch.marks[i]) (start ? end : start) = batch.ticks[i];
  }
  if (batch.load.untimed == 0) return;
  // The host's time is too long rather than too short, which only makes submissions smaller.
  const double seconds = start && end && end >= start
                             ? static_cast<double>(*end - *start) * gpu_.seconds_per_tick()
                             : static_cast<double>(host_nanoseconds() - batch.submitted_at) * 1e-9;
  estimator_.learn(batch.load, watchdog::Seconds(seconds));
}

}  // namespace weft::runtime::webgpu
