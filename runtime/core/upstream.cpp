#include "runtime/core/upstream.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>

namespace weft::runtime {

void Upstream::add(const Ref<ReportLog>& log, ReportLog::FailureRange range, std::uint64_t queue) {
  range.waiter = this_thread_number();
  if (!log->may_reach(range, {queue, range.waiter})) return;
  const auto known = std::ranges::find_if(
      sources_, [&](const Source& each) { return &*each.log == &*log && each.range.waiter == range.waiter; });
  if (known == sources_.end()) return sources_.push_back({log, range});
  known->range.through = std::max(known->range.through, range.through);
  known->range.time = std::min(known->range.time, range.time);
  known->is_propagated = true;
}

void Upstream::add(Device& device) {
  if (std::ranges::count(devices_, &device) == 0) devices_.push_back(&device);
}

void Upstream::merge(const Upstream& other, std::uint64_t queue, const ReportLog& own, const Device& device) {
  for (const Source& source : other.sources_)
    if (source.is_propagated && &*source.log != &own) add(source.log, source.range, queue);
  for (Device* const each : other.devices_)
    if (each != &device) add(*each);
}

void Upstream::prune(std::uint64_t queue) {
  std::erase_if(sources_,
                [&](const Source& each) { return !each.log->may_reach(each.range, {queue, each.range.waiter}); });
  for (Source& each : sources_) each.is_propagated = each.log->may_reach(each.range, {queue, 0});
}

bool Upstream::has_failure() const {
  return std::ranges::any_of(devices_, [](Device* each) { return each->backend().loss_reason() != nullptr; }) ||
         std::ranges::any_of(
             sources_, [](const Source& each) { return each.is_propagated && each.log->has_failure(each.range); });
}

std::optional<error> Upstream::take_failure(ReportLog::Listener listener) const {
  std::optional<error> first;
  for (Device* const device : devices_)
    if (const std::string* const reason = device->backend().loss_reason(); reason != nullptr && !first)
      first.emplace(errc::device_lost, concat("this queue waited for a device that is lost: ", *reason));
  for (const Source& source : sources_)
    if (const auto message = source.log->take_failure(source.range, listener); message && !first)
      first.emplace(errc::kernel_failed, concat(*message, " (on another queue, which this one waited for)"));
  return first;
}

}  // namespace weft::runtime
