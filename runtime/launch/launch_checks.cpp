#include "runtime/launch/launch_checks.hpp"

#include "contract/dispatch.hpp"
#include "runtime/core/message.hpp"
#include "runtime/launch/host_copies.hpp"
#include "runtime/textures/texture_checks.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::runtime {
namespace {

using Extent = std::array<std::uint32_t, 3>;

constexpr const char* axis_names[] = {"x", "y", "z"};

Extent extent_of(const std::uint32_t (&sizes)[3]) { return {sizes[0], sizes[1], sizes[2]}; }

template <class... Parts> [[noreturn]] void refuse(const image::Kernel& kernel, const Parts&... parts) {
  fail(errc::invalid_argument, "cannot launch ", kernel.name, ": ", parts...);
}

std::uint64_t static_shared_bytes(const LoadedKernel& loaded, std::uint32_t threads) {
  const image::Variant& variant = loaded.variant;
  return variant.shared_bytes +
         image::subgroup_array_bytes(variant.shared_bytes_per_subgroup, threads, loaded.device.limits().subgroup_size);
}

bool shared_memory_fits(const LoadedKernel& loaded, std::uint32_t threads, std::uint64_t dynamic_bytes) {
  const std::uint32_t limit = loaded.device.limits().max_shared_bytes;
  return dynamic_bytes <= limit && static_shared_bytes(loaded, threads) <= limit - dynamic_bytes;
}

std::uint32_t choose_group_size(const LoadedKernel& loaded, std::uint64_t dynamic_shared_bytes) {
  constexpr std::uint32_t usual = 256;
  if (const Extent& fixed = loaded.fixed_group_size; fixed[0] != 0) {
    if (fixed[1] != 1 || fixed[2] != 1)
      refuse(loaded.kernel, "it declares a group size of ", fixed,
             ", but weft::threads and this for_each are one-dimensional; pass a weft::grid");
    return fixed[0];
  }
  const std::uint32_t limit = loaded.max_group_threads, width = loaded.device.limits().subgroup_size;
  if (limit < width) return limit;
  std::uint32_t size = std::min(usual, limit - limit % width);
  while (size > width && !shared_memory_fits(loaded, size, dynamic_shared_bytes)) size -= width;
  return size;
}

/// Chooses the group size for `for_each` in two or three dimensions: rows of 64 threads, or longer rows if there are
/// few.
Extent choose_for_each_group_size(const LoadedKernel& loaded, const detail::abi::launch_shape& shape) {
  if (loaded.fixed_group_size[0] != 0) return loaded.fixed_group_size;
  const std::uint32_t threads = std::bit_floor(choose_group_size(loaded, 0));
  const std::uint64_t wanted[] = {shape.threads, shape.rows, shape.planes};
  const auto along = [&](int axis, std::uint32_t room) {
    const std::uint32_t limit = std::min(room, std::bit_floor(loaded.device.limits().max_group_size[axis]));
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(std::bit_ceil(wanted[axis]), limit));
  };
  const std::uint32_t x = along(0, std::min(threads, 64U)), y = along(1, threads / x), z = along(2, threads / x / y);
  return {along(0, threads / y / z), y, z};
}

void check_group_size(const LoadedKernel& loaded, const Extent& size) {
  const device_limits& limits = loaded.device.limits();
  const std::string& device = loaded.device.name();
  if (const Extent& fixed = loaded.fixed_group_size; fixed[0] != 0 && size != fixed)
    refuse(loaded.kernel, "the group size is ", size, ", but the kernel declares ", fixed);
  for (int axis = 0; axis < 3; ++axis)
    if (size[axis] > limits.max_group_size[axis])
      refuse(loaded.kernel, "the group size is ", size, ", and the limit along ", axis_names[axis], " on ", device,
             " is ", limits.max_group_size[axis], " threads");
  const std::uint64_t threads = std::uint64_t{size[0]} * size[1] * size[2];
  if (threads > limits.max_group_threads)
    refuse(loaded.kernel, "the group size is ", size, ", or ", threads, " threads, and the limit on ", device, " is ",
           limits.max_group_threads);
  if (threads > loaded.max_group_threads)
    refuse(loaded.kernel, "the group size is ", size, ", or ", threads,
           " threads, and this kernel's registers and variables limit it to ", loaded.max_group_threads, " on ",
           device);
  if (loaded.variant.whole_subgroups && threads % limits.subgroup_size != 0)
    refuse(loaded.kernel, "it uses tiles, so its groups must be whole subgroups; a group has ", threads,
           " threads, and a subgroup on ", device, " has ", limits.subgroup_size);
}

void check_clusters(const LoadedKernel& loaded, const Extent& groups) {
  const Extent& cluster = loaded.variant.cluster_size;
  for (int axis = 0; axis < 3 && cluster[0] != 0; ++axis)
    if (groups[axis] % cluster[axis] != 0)
      refuse(loaded.kernel, "a grid of ", groups, " groups does not divide into its clusters of ", cluster);
}

std::uint32_t checked_group_count(const LoadedKernel& loaded, int axis, std::uint64_t count) {
  const std::uint32_t limit = std::min<std::uint32_t>(loaded.device.limits().max_groups[axis], INT32_MAX);
  if (count > limit)
    refuse(loaded.kernel, "the grid has ", count, " groups along ", axis_names[axis], ", and the limit on ",
           loaded.device.name(), " is ", limit);
  return static_cast<std::uint32_t>(count);
}

void check_thread_count(const LoadedKernel& loaded, const backend::Launch& launch) {
  std::int64_t threads = 1;
  for (int axis = 0; axis < 3; ++axis)
    if (__builtin_mul_overflow(threads, std::int64_t{launch.groups[axis]} * launch.group_size[axis], &threads))
      refuse(loaded.kernel, "a grid of ", launch.groups, " groups of ", launch.group_size,
             " is over the limit of 2^63 - 1 threads");
}

void check_shared_memory(const LoadedKernel& loaded, const Extent& group_size, std::uint64_t dynamic_bytes) {
  const std::uint32_t threads = group_size[0] * group_size[1] * group_size[2];
  if (shared_memory_fits(loaded, threads, dynamic_bytes)) return;
  refuse(loaded.kernel,
         loaded.variant.shared_bytes_per_subgroup != 0 ? concat("in groups of ", threads, " threads ") : "",
         "it needs ", static_shared_bytes(loaded, threads), " bytes of static and ", dynamic_bytes,
         " of dynamic shared memory, and the limit on ", loaded.device.name(), " is ",
         loaded.device.limits().max_shared_bytes, " in all");
}

bool all_hold(const std::vector<image::Guard>& guards, const std::byte* arguments) {
  return std::ranges::all_of(guards, [&](const image::Guard& guard) { return guard.holds(arguments); });
}

void check_dynamic_shared_memory(const LoadedKernel& loaded, std::uint64_t dynamic_bytes, const std::byte* arguments) {
  if (dynamic_bytes != 0 || arguments == nullptr) return;
  for (const std::vector<image::Guard>& guards : loaded.variant.dynamic_shared_accesses)
    if (all_hold(guards, arguments))
      refuse(loaded.kernel,
             "it uses weft::dynamic_shared, but the launch gives it no bytes; set the grid's shared_bytes");
}

template <class T> T field_at(const std::byte* arguments, std::uint32_t offset) {
  T value{};
  std::memcpy(&value, arguments + offset, sizeof value);
  return value;
}

/// The bytes that a range covers before its pointer, and from its pointer on. The counts saturate on overflow.
struct Footprint {
  std::uint64_t before = 0, after = 0;
};

Footprint footprint_of(const image::ArgumentRange& range, const std::byte* arguments) {
  Footprint footprint{0, range.element_bytes};
  for (const auto [size_offset, stride_offset] : range.dimensions) {
    const auto size = field_at<std::uint64_t>(arguments, size_offset);
    if (size == 0) return {};
    const std::int64_t stride = stride_offset == image::ArgumentRange::Dimension::unit_stride
                                    ? 1
                                    : field_at<std::int64_t>(arguments, stride_offset);
    const std::uint64_t abs_stride = stride < 0 ? 0 - static_cast<std::uint64_t>(stride) : stride;
    std::uint64_t &side = stride < 0 ? footprint.before : footprint.after, bytes = 0;
    if (__builtin_mul_overflow(size - 1, abs_stride, &bytes) ||
        __builtin_mul_overflow(bytes, range.element_bytes, &bytes) || __builtin_add_overflow(side, bytes, &side))
      side = UINT64_MAX;
  }
  return footprint;
}

/// Throws if a span or view does not fit its buffer. Its pointer is in `slot`, and points into that buffer at
/// `location`.
void check_range(const image::Kernel& kernel, const image::ArgumentRange& range, const image::Resource& slot,
                 const Location& location, Device& device, const std::byte* arguments) {
  const auto [before, after] = footprint_of(range, arguments);
  if (before <= location.bytes_before && after <= location.bytes_left) return;
  if (!all_hold(range.guards, arguments) || !all_hold(slot.guards, arguments)) return;
  if (after > location.bytes_left)
    refuse(kernel, "the span or view at byte ", range.offset, " of its arguments runs past the end of its buffer: it ",
           after == UINT64_MAX ? "has a negative or overflowing size" : concat("covers ", after, " bytes"),
           ", and the buffer has ", location.bytes_left, " from where it starts");
  // Adopted ranges may overlap, so another lease may contain the whole view.
  const auto address = field_at<Address>(arguments, range.offset);
  if (before < address && device.locate(address - before).bytes_left >= before + after) return;
  refuse(kernel, "the view at byte ", range.offset, " of its arguments runs past the start of its buffer: it reaches ",
         before, " bytes back, and the buffer has ", location.bytes_before, " before where it starts");
}

/// Returns where the launch has passed the pointer that a slot holds or stands for.
std::uint32_t given_offset(const image::HostAccess& access, const image::Resource& slot) {
  for (const image::HostPointer& pointer : access.pointers)
    if (pointer.redirected != 0 && pointer.redirected == slot.offset) return pointer.path.front();
  return slot.offset;
}

/// Whether the kernel can follow an address that is in none of the device's buffers.
bool reaches(const image::HostAccess& access, const Device& device, Address address, const std::byte* arguments) {
  if (!access.is_enabled) return false;
  if (device.shares_host_memory()) return is_host_memory(address, device);
  return access.windows != 0 &&
         std::ranges::any_of(field_at<image::HostWindows>(arguments, access.windows).windows,
                             [&](const auto& window) { return address - window.start < window.bytes; });
}

}  // namespace

void check_pointers(const image::Kernel& kernel, const image::Variant& variant, Device& device,
                    const std::byte* arguments) {
  if (arguments == nullptr) return;
  for (const image::Resource& slot : variant.resources) {
    const auto address = field_at<Address>(arguments, slot.offset);
    if (address == 0) continue;
    const Location location = device.locate(address);
    const std::uint32_t offset = given_offset(kernel.host_access, slot);
    if (location.kind == Location::Kind::buffer) {
      for (const auto& range : std::ranges::equal_range(kernel.ranges, offset, {}, &image::ArgumentRange::offset))
        check_range(kernel, range, slot, location, device, arguments);
      continue;
    }
    if (!slot.in_use(arguments)) continue;
    if (location.kind == Location::Kind::outside && reaches(kernel.host_access, device, address, arguments)) continue;
    // A device that watches buffers detects the access itself, and can report its source line.
    if (location.kind != Location::Kind::outside && device.backend().buffer_watcher() != nullptr) continue;
    refuse(
        kernel, "the pointer at byte ", offset, " of its arguments points ",
        device.explain_stray(address, location)
            .value_or(kernel.host_access.is_enabled
                          ? unreachable_host_memory
                          : "to host memory. A kernel can use only a weft::buffer's memory; a host pointer usually "
                            "comes from capturing by reference ([&]) or capturing `this`, which need --weft-stdpar"));
  }
}

bool buffers_suit(const image::Variant& variant, Device& device, const void* arguments) {
  for (const std::uint32_t offset : variant.aligned_resources)
    if (field_at<Address>(static_cast<const std::byte*>(arguments), offset) % image::resource_alignment != 0)
      return false;
  if (variant.exclusive_resources.empty()) return true;
  constexpr std::size_t max_resources = 32;
  if (variant.resources.size() > max_resources) return false;
  struct {
    Address start, end;
    bool is_written;
  } ranges[max_resources];
  std::size_t count = 0;
  for (const image::Resource& slot : variant.resources) {
    const auto address = field_at<Address>(static_cast<const std::byte*>(arguments), slot.offset);
    if (address == 0) continue;
    const Location location = device.locate(address);
    // Adopted ranges may overlap, so one says nothing of how far a pointer reaches.
    if (location.kind != Location::Kind::buffer || !location.has_gap) return false;
    const auto& added = ranges[count++] = {address - location.bytes_before, address + location.bytes_left,
                                           std::ranges::count(variant.exclusive_resources, slot.offset) != 0};
    for (const auto& other : std::span(ranges, count - 1))
      if ((added.is_written || other.is_written) && added.start < other.end && other.start < added.end) return false;
  }
  return true;
}

bool is_empty(const detail::abi::launch_shape& shape) {
  if (shape.threads != 0) return false;
  const auto has_zero = [](const std::uint32_t (&sizes)[3]) { return sizes[0] == 0 || sizes[1] == 0 || sizes[2] == 0; };
  if (has_zero(shape.group_size))
    fail(errc::invalid_argument, "cannot launch with a group size of ", extent_of(shape.group_size),
         ": each dimension must be at least 1");
  return has_zero(shape.groups);
}

backend::Launch checked_launch(const LoadedKernel& loaded, Device& device, const detail::abi::launch_shape& shape,
                               const void* arguments) {
  backend::Launch launch{.program = loaded.program.get(),
                         .groups = {1, 1, 1},
                         .group_size = {1, 1, 1},
                         .arguments = arguments,
                         .context = {},
                         .is_foreign = !loaded.variant.foreign_entry.empty(),
                         .argument_bytes = loaded.kernel.argument_bytes,
                         .buffers = &device.memory()};
  if (shape.rows != 0) {
    launch.group_size = choose_for_each_group_size(loaded, shape);
    const std::uint64_t wanted[] = {shape.threads, shape.rows, std::max(shape.planes, 1U)};
    for (int axis = 0; axis < 3; ++axis)
      launch.groups[axis] = checked_group_count(loaded, axis, divide_up(wanted[axis], launch.group_size[axis]));
  } else if (shape.threads != 0) {
    launch.group_size[0] = choose_group_size(loaded, shape.shared_bytes);
    launch.groups[0] = checked_group_count(loaded, 0, divide_up(shape.threads, launch.group_size[0]));
  } else {
    launch.group_size = extent_of(shape.group_size);
    for (int axis = 0; axis < 3; ++axis) launch.groups[axis] = checked_group_count(loaded, axis, shape.groups[axis]);
  }
  check_group_size(loaded, launch.group_size);
  check_clusters(loaded, launch.groups);
  check_thread_count(loaded, launch);
  check_shared_memory(loaded, launch.group_size, shape.shared_bytes);
  check_dynamic_shared_memory(loaded, shape.shared_bytes, static_cast<const std::byte*>(arguments));
  check_pointers(loaded.kernel, loaded.variant, device, static_cast<const std::byte*>(arguments));
  if (arguments != nullptr && !device.textures().empty())
    check_textures(loaded, static_cast<const std::byte*>(arguments));

  launch.context.kernel = loaded.number;
  launch.context.device_version = device.info().version;
  launch.context.dynamic_shared_bytes = static_cast<std::uint32_t>(shape.shared_bytes);
  return launch;
}

occupancy occupancy_of(const LoadedKernel& loaded, Device& device, detail::abi::launch_shape shape) {
  if (is_empty(shape)) std::ranges::fill(shape.groups, 1);
  const backend::Launch launch = checked_launch(loaded, device, shape, nullptr);
  const auto [x, y, z] = launch.group_size;
  const std::uint32_t threads = x * y * z;
  occupancy found{.group_threads = threads,
                  .max_group_threads = loaded.fixed_group_size[0] != 0 ? threads : loaded.max_group_threads,
                  .shared_bytes = static_cast<std::uint32_t>(static_shared_bytes(loaded, threads) + shape.shared_bytes),
                  .resident_groups = -1,
                  .registers = -1,
                  .private_bytes = launch.is_foreign ? -1 : static_cast<std::int32_t>(loaded.variant.private_bytes)};
  loaded.program->query_occupancy(launch.context.dynamic_shared_bytes, found);
  return found;
}

}  // namespace weft::runtime
