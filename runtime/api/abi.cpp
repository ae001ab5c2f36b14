// The entry points for devices, queues, events, buffers and launches.
#include "runtime/api/entry_points.hpp"
#include "runtime/core/tuning.hpp"
#include "runtime/launch/kernel.hpp"
#include "runtime/launch/launch_checks.hpp"
#include "runtime/launch/program_samples.hpp"
#include "runtime/memory/pitched_copy.hpp"
#include "runtime/memory/tensor_maps.hpp"
#include "runtime/memory/variables.hpp"

#include <weft/contract/abi.hpp>

#include <algorithm>

namespace weft::detail::abi {

status device_at(std::size_t index, device** found) noexcept {
  return guarded([&] { *found = handle_of(device_list().at(index)); });
}

status device_named(const char* name, device** found) noexcept {
  return guarded([&] { *found = handle_of(&device_list().named(name)); });
}

status default_device(device** found) noexcept {
  return guarded([&] { *found = handle_of(&device_list().preferred()); });
}

void add_sample(const void* image) noexcept {
  guarded([&] { runtime::add_sample(static_cast<const std::byte*>(image)); });
}

void remove_sample(const void* image) noexcept {
  unless_forked([&] { runtime::remove_sample(static_cast<const std::byte*>(image)); });
}

const device_info* describe(device* handle) noexcept { return &from(handle).info(); }

status absence_of(weft::target kind, const char** reason) noexcept {
  return guarded([&] { *reason = device_list().absence_of(kind); });
}

status left_out(weft::target kind, std::size_t index, const char** reason) noexcept {
  return guarded([&] { *reason = device_list().left_out(kind, index); });
}

status statistics_of(device* handle, memory_statistics* found) noexcept {
  return guarded([&] { *found = from(handle).memory().statistics(); });
}

status trim(device* handle, std::uint64_t bytes_to_keep) noexcept {
  return may_block([&] {
    from(handle).memory().trim_to(bytes_to_keep);
    from(handle).unified().empty_cache();
    from(handle).unified().pages().trim_to(bytes_to_keep);
    from(handle).backend().trim();
  });
}

status create_queue(device* owner, queue** created) noexcept { return create_queue(owner, priority::normal, created); }

status create_queue(device* owner, priority level, queue** created) noexcept {
  return may_block([&] {
    from(owner).throw_if_lost();
    *created = reinterpret_cast<queue*>(runtime::make_ref<Queue>(from(owner), Queue::Purpose::general, level).leak());
  });
}

void retain(queue* handle) noexcept { from(handle).retain(); }

void release(queue* handle) noexcept {
  unless_forked([&] { runtime::release_outside_host_task(from(handle)); });
}

device* device_of(queue* handle) noexcept { return handle_of(&from(handle).device()); }

status wait(queue* handle) noexcept {
  return on_queue(handle, [](Queue& q) { q.wait(); });
}

status wait(queue* handle, event* before) noexcept {
  return on_queue(handle, [&](Queue& q) { q.wait(from(before)); });
}

status add_host_task(queue* handle, const host_task* task) noexcept {
  runtime::HostFunction function(*task);
  return on_queue(handle, [&](Queue& q) { q.add_host_task(std::move(function)); });
}

void fail_host_task(host_task_failure* failure, const char* message) noexcept {
  failure->message.emplace();
  guarded([&] { failure->message = message; });
}

status record(queue* handle, event** created) noexcept {
  return on_queue(handle, [&](Queue& q) { *created = reinterpret_cast<event*>(q.record().leak()); });
}

void retain(event* handle) noexcept { from(handle).retain(); }

void release(event* handle) noexcept {
  unless_forked([&] { from(handle).release(); });
}

status wait(event* handle) noexcept {
  return may_block([&] { from(handle).wait(); });
}

status ready(event* handle, bool* finished) noexcept {
  return guarded([&] { *finished = from(handle).ready(); });
}

status elapsed(event* start, event* stop, double* seconds) noexcept {
  return may_block([&] { *seconds = from(stop).seconds_since(from(start)); });
}

status allocate(queue* handle, std::size_t count, std::size_t element_size, void** address) noexcept {
  return on_queue(handle, [&](Queue& q) { *address = reinterpret_cast<void*>(q.allocate(count, element_size)); });
}

void deallocate(device* owner, void* address) noexcept {
  // A failure here only means that the memory is not reused.
  guarded([&] { from(owner).memory().deallocate(runtime::address_of(address)); });
}

status variable_address(device* owner, const void* initial, std::size_t bytes, void** address) noexcept {
  return may_block([&] {
    from(owner).throw_if_lost();
    *address = reinterpret_cast<void*>(runtime::address_on(from(owner), {initial, bytes}));
  });
}

status copy(queue* handle, const void* from, std::size_t from_count, void* to, std::size_t to_count,
            std::size_t element_size, bool blocking) noexcept {
  return on_queue(handle, [&](Queue& q) { q.copy(from, from_count, to, to_count, element_size, blocking); });
}

status fill(queue* handle, void* to, std::size_t count, const void* element, std::size_t element_size) noexcept {
  return on_queue(handle, [&](Queue& q) {
    q.fill(runtime::address_of(to), count, {static_cast<const std::byte*>(element), element_size});
  });
}

status check_range(queue* handle, const void* start, std::size_t count, std::size_t element_size, const char* caller,
                   const char* role) noexcept {
  return on_queue(handle,
                  [&](Queue& q) { q.check_range(runtime::address_of(start), count, element_size, caller, role); });
}

status has_target(kernel* code, weft::target kind, bool* found) noexcept {
  return guarded([&] {
    *found = std::ranges::count(runtime::decoded_kernel(*code).variants, to_string(kind), &image::Variant::target) != 0;
  });
}

status launch(queue* handle, kernel* code, const launch_shape* shape, const void* arguments) noexcept {
  return on_queue(handle, [&](Queue& q) { q.launch(*code, *shape, arguments); });
}

status launch_indirect(queue* handle, kernel* code, const launch_shape* shape, const void* arguments) noexcept {
  return on_queue(handle, [&](Queue& q) { q.launch(*code, *shape, arguments, runtime::GridKind::indirect); });
}

status launch_cooperative(queue* handle, kernel* code, const launch_shape* shape, const void* arguments) noexcept {
  return on_queue(handle, [&](Queue& q) { q.launch(*code, *shape, arguments, runtime::GridKind::cooperative); });
}

status max_cooperative_groups(queue* handle, kernel* code, const launch_shape* shape, std::uint32_t* found) noexcept {
  return on_queue(handle, [&](Queue& q) {
    const runtime::LoadedKernel& loaded = runtime::load_kernel(*code, q.device(), nullptr);
    *found = runtime::is_empty(*shape)
                 ? 0
                 : runtime::max_cooperative_groups(loaded, checked_launch(loaded, q.device(), *shape, nullptr));
  });
}

status can_fail(kernel* code, weft::target kind, bool* found) noexcept {
  return guarded([&] {
    *found = std::ranges::any_of(runtime::decoded_kernel(*code).variants, [&](const image::Variant& variant) {
      return variant.can_fail && variant.target == to_string(kind);
    });
  });
}

status launch_fastest(queue* handle, const candidate* candidates, std::size_t count, const std::size_t* sizes,
                      std::size_t size_count, tuning_choice* choice) noexcept {
  return on_queue(handle,
                  [&](Queue& q) { *choice = runtime::launch_fastest(q, {candidates, count}, {sizes, size_count}); });
}

void set_tuning(bool enabled) noexcept {
  guarded([&] { runtime::set_tuning(enabled); });
}

status encode_tensor_map(queue* handle, const tensor* described, void* map) noexcept {
  return on_queue(handle, [&](Queue& q) { runtime::encode_tensor_map(q, *described, nullptr, map); });
}

status encode_im2col_map(queue* handle, const tensor* described, const pixel_walk* walk, void* map) noexcept {
  return on_queue(handle, [&](Queue& q) { runtime::encode_tensor_map(q, *described, walk, map); });
}

status copy_view(queue* handle, const view_shape* from, const view_shape* to, std::size_t element_size,
                 bool blocking) noexcept {
  return on_queue(handle, [&](Queue& q) { runtime::copy_strided(q, *from, *to, element_size, blocking); });
}

status occupancy_of(queue* handle, kernel* code, const launch_shape* shape, occupancy* found) noexcept {
  return on_queue(handle, [&](Queue& q) {
    *found = runtime::occupancy_of(runtime::load_kernel(*code, q.device(), nullptr), q.device(), *shape);
  });
}

}  // namespace weft::detail::abi
