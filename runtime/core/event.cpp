#include "runtime/core/event.hpp"

#include "runtime/core/message.hpp"

namespace weft::runtime {

Event::Event(Device& device, Ref<Timeline> timeline, Ref<Reports> reports)
    : device_(device), timeline_(std::move(timeline)), reports_(std::move(reports)) {
  std::tie(position_, mark_) = reports_->snapshot_and_mark();
}

void Event::wait() {
  device_.throw_if_lost();
  mark_.fence->wait();
  timeline_->note_finished(mark_.count);
  reports_->deliver(position_);
}

bool Event::ready() {
  device_.throw_if_lost();
  if (!mark_.fence->ready()) return false;
  timeline_->note_finished(mark_.count);
  return true;
}

double Event::seconds_since(Event& start) {
  if (&start.device_ != &device_)
    fail(errc::invalid_argument, "weft::elapsed needs two events of one device, but these are of ",
         start.device_.name(), " and ", device_.name());
  start.wait();
  wait();
  return mark_.fence->seconds_since(*start.mark_.fence);
}

}  // namespace weft::runtime
