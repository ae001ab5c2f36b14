#include "runtime/launch/host_variables.hpp"

#include "runtime/core/message.hpp"
#include "runtime/memory/host_constants.hpp"
#include "runtime/os/loaded_images.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace weft::runtime {
namespace {

using image::HostObject;
using Use = image::PointerRun::Use;

Address start_of(const HostObject* object) { return address_of(object->address); }

/// Whether the pointer is inside the object, or one past its end.
bool reaches(const HostObject* object, Address pointer) { return pointer - start_of(object) <= object->bytes; }

/// Returns the object that a pointer belongs to, or null. `sorted` is in order of address.
HostObject* target_of(Address pointer, std::span<HostObject* const> sorted) {
  const auto after = std::ranges::upper_bound(sorted, pointer, {}, start_of);
  return after != sorted.begin() && reaches(after[-1], pointer) ? after[-1] : nullptr;
}

}  // namespace

void HostVariables::write_value(HostObject& object, std::byte* to) {
  if (object.address == nullptr) return;
  std::memcpy(to, object.address, object.bytes);
  if (object.run_count != 0) relocate_pointers(object, to);
}

Address HostVariables::address_of_copy(HostObject& object) {
  if (object.address == nullptr) return 0;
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

void HostVariables::relocate_pointers(const HostObject& object, std::byte* value) {
  std::vector<HostObject*> targets;
  HostObject* previous = nullptr;
  for (const image::PointerRun& run : std::span(object.runs, object.run_count)) {
    for (std::uint64_t i = 0; i < run.count; ++i) {
      const std::uint64_t offset = run.offset + i * run.stride;
      Address pointer = 0;
      std::memcpy(&pointer, &bytes_of(object)[offset], sizeof pointer);
      if (pointer == 0 || queue_.device().locate(pointer).kind == Location::Kind::buffer) continue;
      if (targets.empty()) {
        targets.assign(object.targets, object.targets + object.target_count);
        std::ranges::sort(targets, {}, start_of);
      }
      // The end of a range may also be the start of the next variable. It belongs with the range's first pointer.
      const bool ends_range = run.use == Use::compared && previous != nullptr && reaches(previous, pointer);
      HostObject* const target = previous = ends_range ? previous : target_of(pointer, targets);
      if (run.use == Use::compared && !ends_range && target != nullptr && pointer == start_of(target))
        if (const HostObject* before = target_of(pointer - 1, targets); before != nullptr && reaches(before, pointer))
          refuse(object, offset,
                 concat("both to the end of '", before->name, "' and to the start of '", target->name,
                        "', whose copies on a device are apart; keep an index instead"));
      if (run.is_second_step) {
        if (target == nullptr || target->holds_pointers) strays_[&object] |= image::stray_bit(offset);
        continue;
      }
      if (target == nullptr) {
        pointer = relocate_stray_pointer(object, offset, run, pointer);
        std::memcpy(value + offset, &pointer, sizeof pointer);
        continue;
      }
      const bool writes =
          run.use == Use::written || (run.use == Use::perhaps_written && target->initialised == nullptr);
      const bool goes_further = run.use != Use::compared && object.follows_twice && target->holds_pointers;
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
      pointer = address_of_copy(*target) + (pointer - start_of(target));
      std::memcpy(value + offset, &pointer, sizeof pointer);
    }
  }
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
  if (run.is_speculative) {
    strays_[&object] |= image::stray_bit(offset);
    return pointer;
  }
  if (is_in_loaded_image(pointer))
    refuse(object, offset,
           "to a host variable of which the kernel has no copy; use that variable by name, or keep its data in a "
           "weft::buffer");
  refuse(object, offset,
         device.explain_stray(pointer, device.locate(pointer))
             .value_or("to host memory, which a kernel cannot use; keep that data in a weft::buffer"));
}

void HostVariables::refuse(const HostObject& object, std::uint64_t offset, const std::string& where) const {
  fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": the pointer at byte ", offset,
       " of the global variable '", object.name, "' points ", where);
}

}  // namespace weft::runtime
