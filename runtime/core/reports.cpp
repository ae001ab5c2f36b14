#include "runtime/core/reports.hpp"

#include <cstring>

namespace weft::runtime {
namespace {

std::atomic<std::uint64_t> queue_count = 0;

void clear(backend::Stream& stream, Address address, std::size_t bytes) {
  constexpr std::byte zeros[4] = {};
  stream.fill(address, bytes, zeros);
}

}  // namespace

Reports::Reports(Device& device, Ref<Timeline> timeline, Output output)
    : device_(device),
      timeline_(std::move(timeline)),
      log_(make_ref<ReportLog>(output == Output::printed)),
      number_(++queue_count) {}

Reports::Position Reports::snapshot() {
  const std::lock_guard lock(mutex_);
  take_snapshot(true);
  latest_.upstream.prune(number_);
  return latest_;
}

std::pair<Reports::Position, Timeline::Mark> Reports::snapshot_and_mark() {
  if (!is_used()) return {Position(), timeline_->mark()};
  log_->read_finished_snapshots();
  Position position = snapshot();
  position.own = log_->range_at(position.point);
  Timeline::Mark mark = timeline_->mark();
  log_->set_fence(position.point, mark.fence);
  return {std::move(position), std::move(mark)};
}

void Reports::inherit(const Reports& other, const Position& position) {
  const bool is_foreign = &other.device_ != &device_;
  if (&other == this || (!position.own && position.upstream.empty() && !is_foreign)) return;
  const std::lock_guard lock(mutex_);
  is_used_ = true;
  ++latest_.waits;
  Upstream& upstream = latest_.upstream;
  upstream.prune(number_);
  upstream.merge(position.upstream, number_, *log_, device_);
  if (position.own) upstream.add(other.log_, *position.own, number_);
  if (is_foreign) upstream.add(other.device_);
}

void Reports::add_host_task(const Ref<HostTaskGate>& gate) {
  const std::lock_guard lock(mutex_);
  is_used_ = true;
  log_->add({.point = latest_.point + 1,
             .failure = {},
             .launcher = this_thread_number(),
             .output = {},
             .fence = gate,
             .host_task = gate});
  ++latest_.point;
}

bool Reports::has_failure_before(const Position& position) {
  const bool has_own = position.own && log_->has_failure(*position.own);
  return has_own || position.upstream.has_failure();
}

void Reports::deliver(const Position& position) {
  if (!is_used()) return;
  const ReportLog::Listener listener{number_, this_thread_number()};
  // A failure upstream is the likelier cause.
  const std::optional<error> inherited = position.upstream.take_failure(listener);
  const std::optional<std::string> own = log_->take_failure({.through = position.point}, listener);
  if (!position.upstream.empty()) {
    const std::lock_guard lock(mutex_);
    if (latest_.waits == position.waits) latest_.upstream.forget_devices();
  }
  if (inherited) throw error(*inherited);
  if (own) throw error(errc::kernel_failed, *own);
}

bool Reports::has_unclaimed() {
  const std::lock_guard lock(mutex_);
  return failure_.dirty || output_.dirty || log_->has_unclaimed_snapshots();
}

void Reports::collect() {
  ReportLog::Point point = 0;
  try {
    point = snapshot().point;
  } catch (...) {
    timeline_->finish();
    throw;
  }
  timeline_->finish();
  log_->read_through(point);
}

void Reports::close() {
  for (const Area* area : {&failure_, &output_})
    if (area->address != 0) device_.memory().deallocate(area->address);
}

Address Reports::prepare(Area& area) {
  if (area.address == 0) {
    const Address address = device_.memory().allocate(area.bytes);
    try {
      timeline_->submit([&](backend::Stream& /*traced*/) { clear(timeline_->stream(), address, area.bytes); });
    } catch (...) {
      device_.memory().deallocate(address);
      throw;
    }
    area.address = address;
    is_used_ = true;
  }
  area.dirty = true;
  return area.address;
}

bool Reports::switch_launcher() {
  const ThreadNumber thread = this_thread_number();
  const bool needs_snapshot = failure_.dirty && launcher_ != thread;
  if (needs_snapshot) {
    take_snapshot(false);
    log_->set_fence(latest_.point, timeline_->mark().fence);
  }
  launcher_ = thread;
  return needs_snapshot;
}

void Reports::take_snapshot(bool with_output) {
  const bool has_output = with_output && output_.dirty;
  if (!failure_.dirty && !has_output) return;
  const auto slot_for = [&](const Area& area) {
    Staging::Slot slot = device_.staging().take(area.bytes);
    // If this device is lost the download may never run, and another queue may still read the slot.
    std::memset(slot.get(), 0, sizeof(image::OutputHeader));
    return slot;
  };
  ReportLog::Snapshot snapshot{.point = latest_.point + 1,
                               .failure = failure_.dirty ? slot_for(failure_) : Staging::Slot(),
                               .launcher = launcher_,
                               .output = has_output ? slot_for(output_) : Staging::Slot(),
                               .fence = {}};
  timeline_->submit([&](backend::Stream& /*traced*/) {
    backend::Stream& stream = timeline_->stream();
    const auto drain = [&](Area& area, const Staging::Slot& slot) {
      if (!slot) return;
      area.dirty = false;
      stream.download(slot.get(), area.address, area.bytes);
      clear(stream, area.address, area.bytes);
    };
    drain(failure_, snapshot.failure);
    drain(output_, snapshot.output);
  });
  log_->add(std::move(snapshot));
  ++latest_.point;
}

}  // namespace weft::runtime
