#include "runtime/launch/host_variables.hpp"

#include "runtime/core/message.hpp"
#include "runtime/memory/host_constants.hpp"
#include "runtime/os/loaded_images.hpp"
#include "runtime/os/system.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace weft::runtime {
namespace {

using image::HostObject;
using Use = image::PointerRun::Use;

Address start_of(const HostObject* object) { return address_of(object->address); }

}  // namespace

HostVariables::HostVariables(const image::Kernel& kernel, Queue& queue, std::span<HostObject* const> holders)
    : kernel_(kernel), queue_(queue), neighbours_(find_neighbours(holders)), joint_copies_(neighbours_.size()) {}

void HostVariables::write_value(HostObject& object, std::byte* to) {
  if (object.address == nullptr) return;
  std::memcpy(to, object.address, object.bytes);
  if (object.run_count != 0) relocate_pointers(object, to);
}

Address HostVariables::address_of_copy(HostObject& object) {
  if (object.address == nullptr) return 0;
  const auto joint = std::ranges::upper_bound(neighbours_, start_of(&object), {}, &Neighbours::end);
  if (joint != neighbours_.end() && joint->start <= start_of(&object) && start_of(&object) + object.bytes <= joint->end)
    return joint_copy(joint - neighbours_.begin()) + (start_of(&object) - joint->start);
  if (object.run_count == 0)
    if (const Address copy = constant_copy_on(queue_.device(), object)) return copy;
  if (const auto known = copies_.find(&object); known != copies_.end()) return known->second;
  if (!snapshots_) snapshots_.emplace(queue_);
  const Address copy = copies_[&object] = snapshots_->reserve(object);
  std::vector<std::byte> relocated(object.run_count != 0 ? object.bytes : 0);
  if (!relocated.empty()) write_value(object, relocated.data());
  snapshots_->update(object, copy, relocated.empty() ? bytes_of(object) : relocated);
  return copy;
}

Address HostVariables::joint_copy(std::size_t index) {
  Address& copy = joint_copies_[index];
  if (copy != 0) return copy;
  const auto& [start, end, members] = neighbours_[index];
  if (std::ranges::none_of(members, &HostObject::run_count))
    if (const auto segment = read_only_segment_at(start); segment && end <= segment->start + segment->bytes)
      copy = in_segment_copy_on(queue_.device(), *segment, start);
  if (copy != 0) return copy;

  // The bytes in front keep each member's alignment.
  const std::size_t lead = start % detail::abi::buffer_alignment;
  HostObject whole{};
  whole.address = reinterpret_cast<const void*>(start - lead);
  whole.bytes = lead + (end - start);
  if (!snapshots_) snapshots_.emplace(queue_);
  copy = snapshots_->reserve(whole) + lead;
  std::vector<std::byte> value(whole.bytes);
  for (HostObject* member : members) write_value(*member, &value[lead + (start_of(member) - start)]);
  snapshots_->update(whole, copy - lead, value);
  return copy;
}

void HostVariables::relocate_pointers(const HostObject& object, std::byte* value) {
  const PointerTargets targets(object);
  for (const image::PointerRun& run : std::span(object.runs, object.run_count)) {
    for (std::uint64_t i = 0; i < run.count; ++i) {
      const std::uint64_t offset = run.offset + i * run.stride;
      const Address pointer = pointer_in(object, offset);
      const auto move_to = [&](Address copy) {
        if (copy != pointer && kernel_.host_access.exposes_pointers_of_globals)
          refuse(object, offset,
                 "to data of which the kernel has only a copy, whose address would meet the host's pointers");
        std::memcpy(value + offset, &copy, sizeof copy);
      };
      if (pointer == 0 || queue_.device().locate(pointer).kind == Location::Kind::buffer) continue;
      HostObject* const target = targets.at(pointer);
      const HostObject* const before = targets.before(pointer);
      const bool holds_pointers =
          target != nullptr &&
          (target->holds_pointers || (before != nullptr && before != &object && before->holds_pointers));
      if (target == nullptr && is_plain_number(object, pointer)) continue;
      if (run.is_second_step) {
        if (target == nullptr || holds_pointers) strays_[&object] |= image::stray_bit(offset);
        continue;
      }
      if (target == nullptr) {
        move_to(relocate_stray_pointer(object, offset, run, pointer));
        continue;
      }
      const bool writes =
          run.use == Use::written || (run.use == Use::perhaps_written && target->initialised == nullptr);
      const bool goes_further = run.use != Use::compared && object.follows_twice && holds_pointers;
      if (run.is_speculative && (writes || goes_further)) {
        strays_[&object] |= image::stray_bit(offset);
        continue;
      }
      if (writes)
        refuse(object, offset,
               concat("to '", target->name, "', which the kernel may write through it; a kernel can write only a ",
                      "weft::buffer or a weft::global_variable"));
      if (goes_further)
        refuse(
            object, offset,
            concat("to '", target->name, "', whose own pointers the kernel may follow; a kernel can follow only one ",
                   "pointer from one global variable to another, so link the data with indices"));
      move_to(address_of_copy(*target) + (pointer - start_of(target)));
    }
  }
}

/// A type that shows no pointer may well hold a number, where the kernel could also take it for an address. Only the
/// value can tell.
bool HostVariables::is_plain_number(const HostObject& object, Address value) const {
  Device& device = queue_.device();
  return !object.holds_pointers && !os::is_mapped(value) && !device.explain_stray(value, device.locate(value));
}

Address HostVariables::relocate_stray_pointer(const HostObject& object, std::uint64_t offset,
                                              const image::PointerRun& run, Address pointer) {
  const Use use = run.use;
  Device& device = queue_.device();
  const std::optional<ReadOnlySegment> segment = read_only_segment_at(pointer);
  const bool is_data = use == Use::read || (use == Use::compared && segment && segment->start == last_segment_);
  // A segment of plain data holds no pointers that the kernel could go on to follow.
  if (segment && use != Use::written && (segment->is_plain_data || (is_data && !object.follows_twice))) {
    if (const Address moved = in_segment_copy_on(device, *segment, pointer)) {
      last_segment_ = segment->start;
      return moved;
    }
  }
  if (use == Use::compared) return pointer;
  if ((use == Use::perhaps_read || use == Use::perhaps_written) && may_be_function_or_vtable(pointer)) return pointer;
  const std::optional<std::string> stray = device.explain_stray(pointer, device.locate(pointer));
  if (run.is_speculative) {
    strays_[&object] |= image::stray_bit(offset);
    return pointer;
  }
  if (is_in_loaded_image(pointer))
    refuse(object, offset,
           "to a host variable of which the kernel has no copy; use that variable by name, or keep its data in a "
           "weft::buffer");
  refuse(object, offset, stray.value_or("to host memory, which a kernel cannot use; keep that data in a weft::buffer"));
}

void HostVariables::refuse(const HostObject& object, std::uint64_t offset, const std::string& where) const {
  fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": the pointer at byte ", offset,
       " of the global variable '", object.name, "' points ", where);
}

}  // namespace weft::runtime
