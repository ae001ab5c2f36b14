// The entry points for leases, graphs, native handles and kernels from outside the program.
#include "runtime/api/entry_points.hpp"
#include "runtime/api/modules.hpp"
#include "runtime/api/named_arguments.hpp"
#include "runtime/core/graph.hpp"
#include "runtime/core/process_exit.hpp"
#include "runtime/exchange/exchange.hpp"
#include "runtime/memory/external_memory.hpp"

namespace weft::detail::abi {
namespace {

using runtime::address_of, runtime::checked_bytes, runtime::Graph, runtime::Lease;

Graph& graph_of(graph* handle) { return *reinterpret_cast<Graph*>(handle); }
const runtime::Module& module_of(module* handle) { return *reinterpret_cast<const runtime::Module*>(handle); }

/// Passes a lease to the caller as a handle, and returns its start address.
void* hand_over(Lease* made, lease** created) {
  *created = reinterpret_cast<lease*>(made);
  return made != nullptr ? reinterpret_cast<void*>(made->start) : nullptr;
}

runtime::Source source_of(const char* path, const void* bytes, std::size_t size) {
  return {path, {static_cast<const char*>(bytes), size}};
}

}  // namespace

status allocate_pinned(queue* handle, std::size_t count, std::size_t element_size, lease** created,
                       void** host) noexcept {
  return on_queue(handle, [&](Queue& q) {
    *host = hand_over(lease_pinned(q.device(), checked_bytes(count, element_size)), created);
  });
}

status allocate_unified(queue* handle, std::size_t count, std::size_t element_size, lease** created, void** address,
                        void** host) noexcept {
  return on_queue(handle, [&](Queue& q) {
    const auto [made, on_host] = lease_unified(q.device(), checked_bytes(count, element_size));
    *address = hand_over(made, created);
    *host = on_host;
  });
}

status lock_pages(queue* handle, const void* start, std::size_t bytes, lease** created) noexcept {
  return on_queue(handle,
                  [&](Queue& q) { hand_over(runtime::lock_pages(q.device(), address_of(start), bytes), created); });
}

status adopt(queue* handle, const void* start, std::size_t count, std::size_t element_size, void (*give_back)(void*),
             void* owner, lease** created) noexcept {
  return on_queue(handle, [&](Queue& q) {
    std::function<void()> action;
    if (give_back != nullptr) action = [=] { give_back(owner); };
    hand_over(runtime::adopt(q.device(), address_of(start), checked_bytes(count, element_size), action), created);
  });
}

void end(lease* handle) noexcept {
  Lease& ended = *reinterpret_cast<Lease*>(handle);
  // A failure here only means that the memory is not released.
  guarded([&] { ended.owner.close(ended); });
}

status start_recording(queue* handle, graph** created) noexcept {
  return on_queue(handle, [&](Queue& q) { *created = reinterpret_cast<graph*>(runtime::make_ref<Graph>(q).leak()); });
}

status stop_recording(graph* handle, bool is_complete) noexcept {
  return guarded([&] {
    graph_of(handle).stop_recording();
    if (is_complete) graph_of(handle).prepare_segments();
  });
}

status replay(graph* handle) noexcept {
  return may_block([&] { graph_of(handle).run(); });
}

void retain(graph* handle) noexcept { graph_of(handle).retain(); }

void release(graph* handle) noexcept {
  unless_forked([&] { runtime::release_outside_host_task(graph_of(handle)); });
}

status exchange_by_vendor(const exchange* described, bool* done) noexcept {
  return may_block([&] { *done = runtime::exchange_by_vendor(*described); });
}

status adopt_stream(device* owner, void* stream, queue** created) noexcept {
  return may_block([&] {
    from(owner).throw_if_lost();
    *created = reinterpret_cast<queue*>(runtime::make_ref<Queue>(from(owner), stream).leak());
  });
}

status native_of(queue* handle, native_queue* found) noexcept {
  return on_queue(handle, [&](Queue& q) { *found = q.native(); });
}

status native_of(queue* handle, const void* start, std::size_t bytes, native_range* found) noexcept {
  return on_queue(handle, [&](Queue& q) {
    q.check_range(address_of(start), bytes, 1, "weft::native", "the range");
    *found = bytes == 0 ? native_range{} : q.device().backend().native(address_of(start));
  });
}

status with_native(queue* handle, void (*work)(const native_queue*, void*), void* state) noexcept {
  return on_queue(handle, [&](Queue& q) {
    const runtime::InCallback in_callback;
    q.submit([&](runtime::backend::Stream& stream) {
      stream.run_native([&](const native_queue& handles) { work(&handles, state); });
    });
  });
}

status open_module(const char* path, const void* bytes, std::size_t size, module** opened) noexcept {
  return guarded([&] {
    *opened =
        reinterpret_cast<module*>(const_cast<runtime::Module*>(&runtime::open_module(source_of(path, bytes, size))));
  });
}

kernel* kernel_at(module* handle, std::size_t index) noexcept {
  const std::vector<kernel*>& kernels = module_of(handle).kernels;
  return index < kernels.size() ? kernels[index] : nullptr;
}

status find_kernel(module* handle, const char* name, kernel** found) noexcept {
  return guarded([&] { *found = &module_of(handle).named(name); });
}

status load_foreign(queue* handle, const char* path, const void* bytes, std::size_t size, const char* name,
                    const type* parameters, std::size_t count, kernel** loaded) noexcept {
  return on_queue(handle, [&](Queue& q) {
    *loaded = &runtime::load_foreign(q.device(), source_of(path, bytes, size), name, {parameters, count});
  });
}

const char* name_of(kernel* code) noexcept { return runtime::decoded_kernel(*code).name.c_str(); }

status launch_by_name(queue* handle, kernel* code, const launch_shape* shape, const argument* arguments,
                      std::size_t count) noexcept {
  return on_queue(handle, [&](Queue& q) {
    q.launch(*code, *shape, pack_arguments(runtime::decoded_kernel(*code), q.device(), {arguments, count}).data());
  });
}

}  // namespace weft::detail::abi
