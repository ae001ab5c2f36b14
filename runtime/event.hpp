// What a `weft::event` refers to.
#pragma once

#include "runtime/reports.hpp"

namespace weft::runtime {

class Event : public Counted {
 public:
  Event(Device& device, Ref<Timeline> timeline, Ref<Reports> reports);

  const Ref<backend::Fence>& fence() const { return mark_.fence; }

  void wait();
  bool ready();
  /// Waits for both.
  double seconds_since(Event& start);

 private:
  Device& device_;
  const Ref<Timeline> timeline_;
  const Ref<Reports> reports_;
  Reports::Point point_ = 0;
  Timeline::Mark mark_;
};

}  // namespace weft::runtime
