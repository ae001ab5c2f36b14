// A point in a Vulkan stream.
#pragma once

#include "runtime/backends/vulkan/submitter.hpp"

namespace weft::runtime::vulkan {

class Fence final : public backend::Fence {
 public:
  explicit Fence(Ref<Submitter> submitter) : submitter_(std::move(submitter)), mark_(submitter_->mark()) {}

  const Ref<Submitter>& submitter() const { return submitter_; }
  BatchNumber batch() const { return mark_.last_work; }

  void wait() override {
    // The timestamp may be in a later batch that is still open, and would otherwise be written late.
    submitter_->flush_through(mark_.time->batch);
    submitter_->wait_until_finished(batch());
  }

  bool ready() override { return submitter_->is_finished(batch()); }

  double seconds_since(const backend::Fence& start) const override {
    const std::uint64_t end = ticks();
    return submitter_->context().physical().seconds_between(static_cast<const Fence&>(start).ticks(), end);
  }

 private:
  std::uint64_t ticks() const {
    submitter_->wait_until_finished(mark_.time->batch);
    return mark_.time->ticks;
  }

  const Ref<Submitter> submitter_;
  const Submitter::Mark mark_;
};

}  // namespace weft::runtime::vulkan
