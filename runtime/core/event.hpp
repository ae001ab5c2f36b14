// What a `weft::event` refers to.
#pragma once

#include "runtime/core/reports.hpp"

namespace weft::runtime {

class Event : public Counted {
 public:
  Event(Device& device, Ref<Timeline> timeline, Ref<Reports> reports);

  const Ref<backend::Fence>& fence() const { return mark_.fence; }
  /// Gives the event's failures to a queue that has been made to wait for it.
  void pass_on_to(Reports& later) const { later.inherit(*reports_, position_); }

  void wait();
  bool ready();
  /// Waits for both.
  double seconds_since(Event& start);

 private:
  Device& device_;
  const Ref<Timeline> timeline_;
  const Ref<Reports> reports_;
  Reports::Position position_;
  Timeline::Mark mark_;
};

}  // namespace weft::runtime
