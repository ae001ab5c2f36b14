#include "runtime/reports.hpp"

#include "runtime/kernel.hpp"
#include "runtime/message.hpp"
#include "runtime/printed_output.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace weft::runtime {
namespace {

constexpr std::size_t max_pending_snapshots = 1024;
constexpr std::size_t max_pending_outputs = 16;
constexpr std::size_t max_unseen_failures = 1024;

void clear(backend::Stream& stream, Address address, std::size_t bytes) {
  constexpr std::byte zeros[4] = {};
  stream.fill(address, bytes, zeros);
}

std::string describe(const image::FailureRecord& record) {
  const LoadedKernel* const loaded = kernel_numbered(record.kernel);
  std::string message = loaded != nullptr ? concat("kernel ", loaded->kernel.name, " failed") : "a kernel failed";
  if (const auto own = loaded != nullptr ? loaded->program->take_failure(record.text) : std::nullopt) {
    message += ": " + *own;
  } else if (loaded != nullptr && record.text < loaded->variant.texts.size()) {
    message += ": " + loaded->variant.texts[record.text];
  }
  if (record.detail[0] != '\0')
    message += concat(": ", std::string_view(record.detail, strnlen(record.detail, sizeof record.detail)));
  const auto triple = [](const std::uint32_t (&id)[3]) { return concat("(", id[0], ", ", id[1], ", ", id[2], ")"); };
  return concat(message, ", in group ", triple(record.group), ", thread ", triple(record.thread));
}

void print(const std::byte* output) {
  image::OutputHeader header{};
  std::memcpy(&header, output, sizeof header);
  const std::span words(reinterpret_cast<const std::uint32_t*>(output + sizeof header),
                        std::min(header.used, image::output_capacity));
  const std::string text = format_output(words, [](std::uint32_t number) {
    const LoadedKernel* const loaded = kernel_numbered(number);
    return loaded != nullptr ? &loaded->variant.texts : nullptr;
  });
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  if (header.dropped != 0)
    std::fprintf(stderr, "weft: %u printf calls were dropped: a queue holds %zu bytes of them between waits\n",
                 header.dropped, image::output_capacity * sizeof(std::uint32_t));
}

}  // namespace

Reports::Point Reports::snapshot() {
  const std::lock_guard lock(submit_mutex_);
  take_snapshot();
  return last_point_;
}

std::pair<Reports::Point, Timeline::Mark> Reports::snapshot_and_mark() {
  read_finished_snapshots();
  const Point point = snapshot();
  Timeline::Mark mark = timeline_->mark();
  const std::lock_guard lock(results_mutex_);
  const auto latest = std::ranges::lower_bound(snapshots_, point, {}, &Snapshot::point);
  if (latest != snapshots_.end() && latest->point == point && !latest->fence) latest->fence = mark.fence;
  return {point, std::move(mark)};
}

void Reports::deliver(Point point) {
  const std::lock_guard lock(results_mutex_);
  read_snapshots_through(point);
  if (failures_.empty() || failures_.front().point > point) return;
  const std::string first = std::move(failures_.front().message);
  std::erase_if(failures_, [&](const Failure& failure) { return failure.point <= point; });
  throw error(errc::kernel_failed, first);
}

void Reports::close() {
  for (const Area* area : {&failure_, &output_})
    if (area->address != 0) device_.memory().deallocate(area->address);
}

Address Reports::prepare(Area& area) {
  if (area.address == 0) {
    const Address address = device_.memory().allocate(*timeline_, area.bytes);
    try {
      timeline_->submit([&](backend::Stream& /*traced*/) { clear(timeline_->stream(), address, area.bytes); });
    } catch (...) {
      device_.memory().deallocate(address);
      throw;
    }
    area.address = address;
  }
  area.dirty = true;
  return area.address;
}

void Reports::take_snapshot() {
  if (!failure_.dirty && !output_.dirty) return;
  const auto slot_for = [&](const Area& area) {
    return area.dirty ? device_.staging().take(area.bytes) : Staging::Slot();
  };
  Snapshot snapshot{last_point_ + 1, slot_for(failure_), slot_for(output_), {}};
  timeline_->submit([&](backend::Stream& /*traced*/) {
    backend::Stream& stream = timeline_->stream();
    const auto drain = [&](Area& area, const Staging::Slot& slot) {
      if (!std::exchange(area.dirty, false)) return;
      stream.download(slot.get(), area.address, area.bytes);
      clear(stream, area.address, area.bytes);
    };
    drain(failure_, snapshot.failure);
    drain(output_, snapshot.output);
  });
  const std::lock_guard lock(results_mutex_);
  snapshots_.push_back(std::move(snapshot));
  if (snapshots_.back().output) ++pending_outputs_;
  ++last_point_;
}

/// Keeps the pinned memory bounded for a program that records events and never waits for them.
void Reports::read_finished_snapshots() {
  std::unique_lock lock(results_mutex_);
  while (!snapshots_.empty() && snapshots_.front().fence) {
    const bool too_many = snapshots_.size() >= max_pending_snapshots || pending_outputs_ >= max_pending_outputs;
    const Ref<backend::Fence> fence = snapshots_.front().fence;
    const Point point = snapshots_.front().point;
    lock.unlock();
    if (too_many) {
      fence->wait();
    } else if (!fence->ready()) {
      return;
    }
    lock.lock();
    read_snapshots_through(point);
  }
}

void Reports::read_snapshots_through(Point point) {
  while (!snapshots_.empty() && snapshots_.front().point <= point) {
    const Snapshot snapshot = std::move(snapshots_.front());
    snapshots_.pop_front();
    if (snapshot.output) {
      --pending_outputs_;
      if (prints_) print(snapshot.output.get());
    }
    if (!snapshot.failure) continue;
    image::FailureRecord record{};
    std::memcpy(&record, snapshot.failure.get(), sizeof record);
    if (record.claimed != 0 && failures_.size() < max_unseen_failures)
      failures_.push_back({snapshot.point, describe(record)});
  }
}

}  // namespace weft::runtime
