// What a `weft::event` refers to.
#pragma once

#include "runtime/core/reports.hpp"

namespace weft::runtime {

class Event : public RefCounted {
 public:
  Event(Device& device, Ref<Timeline> timeline, Ref<Reports> reports);

  const Ref<backend::Fence>& fence() const { return mark_.fence; }
  /// Propagates the kernel failures before this event to a queue that waits for it.
  void propagate_to(Reports& later) const { later.inherit(*reports_, position_); }

  void wait();
  bool ready();
  /// Waits for both events, and returns the device time between them.
  double seconds_since(Event& start);

 private:
  Device& device_;
  const Ref<Timeline> timeline_;
  const Ref<Reports> reports_;
  Reports::Position position_;
  Timeline::Mark mark_;
};

}  // namespace weft::runtime
