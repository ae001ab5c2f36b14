// Implements the C API of <weft/weft.h>.
#include "runtime/api/entry_points.hpp"
#include "runtime/core/message.hpp"
#include "runtime/memory/external_memory.hpp"

#include <weft/weft.h>

#include <algorithm>
#include <bit>
#include <cstring>

struct weft_buffer {
  weft::runtime::Device& device;
  weft::runtime::Address start;
  std::size_t bytes;
  weft::runtime::Lease* lease;  ///< null if the memory is from the pool
};

namespace {

namespace api = weft::detail::abi;
using namespace weft::runtime;
using namespace weft::runtime::entry_points;

static_assert(sizeof(weft_argument) == sizeof(api::argument) && WEFT_SPAN == static_cast<int>(api::form::span) &&
              WEFT_BFLOAT == static_cast<int>(api::number::brain_floating) &&
              WEFT_DEVICE_LOST == static_cast<int>(weft::errc::device_lost));

api::device* inner(weft_device* handle) { return reinterpret_cast<api::device*>(handle); }
api::queue* inner(weft_queue* handle) { return reinterpret_cast<api::queue*>(handle); }
api::module* inner(weft_module* handle) { return reinterpret_cast<api::module*>(handle); }
api::kernel* inner(weft_kernel* handle) { return reinterpret_cast<api::kernel*>(handle); }
template <class Handle> auto inner(Handle** result) { return reinterpret_cast<decltype(inner(*result))*>(result); }

struct Required {
  template <class T> Required(T* pointer) : is_null(pointer == nullptr) {}
  bool is_null;
};

/// Runs `call` unless a required pointer is null, and converts the result to a C status.
template <class Call>
weft_status with(const char* function, std::initializer_list<Required> required, const Call& call) {
  const api::status failed = std::ranges::none_of(required, &Required::is_null) ? call() : guarded([&] {
    fail(weft::errc::invalid_argument, function, " was given a null pointer");
  });
  return failed != nullptr ? static_cast<weft_status>(failed->code) : WEFT_OK;
}

const std::vector<weft::image::Parameter>& parameters_of(weft_kernel* kernel) {
  return decoded_kernel(*inner(kernel)).parameters;
}

}  // namespace

const char* weft_last_error() { return latest_failure(); }

weft_status weft_device_at(size_t index, weft_device** found) {
  return with(__func__, {found}, [&] { return api::device_at(index, inner(found)); });
}

weft_status weft_device_named(const char* name, weft_device** found) {
  return with(__func__, {found}, [&] {
    return name != nullptr ? api::device_named(name, inner(found)) : api::default_device(inner(found));
  });
}

const char* weft_device_name(weft_device* device) { return api::describe(inner(device))->name; }
const char* weft_device_model(weft_device* device) { return api::describe(inner(device))->model; }
uint64_t weft_device_memory_bytes(weft_device* device) { return api::describe(inner(device))->limits.memory_bytes; }

int weft_device_has(weft_device* device, const char* feature) {
  for (int i = 0; i < weft::detail::feature_count; ++i)
    if (std::strcmp(feature, to_string(static_cast<weft::feature>(i))) == 0)
      return static_cast<int>(api::describe(inner(device))->features >> i & 1);
  return 0;
}

weft_status weft_queue_create(weft_device* device, weft_queue** created) {
  return with(__func__, {device, created}, [&] { return api::create_queue(inner(device), inner(created)); });
}

weft_status weft_queue_adopt(weft_device* device, void* stream, weft_queue** created) {
  return with(__func__, {device, created}, [&] { return api::adopt_stream(inner(device), stream, inner(created)); });
}

weft_status weft_queue_wait(weft_queue* queue) {
  return with(__func__, {queue}, [&] { return api::wait(inner(queue)); });
}

weft_status weft_queue_follow(weft_queue* queue, weft_queue* other) {
  return with(__func__, {queue, other},
              [&] { return on_queue(inner(queue), [&](Queue& q) { q.follow(from(inner(other))); }); });
}

void weft_queue_destroy(weft_queue* queue) {
  if (queue != nullptr) api::release(inner(queue));
}

weft_status weft_buffer_create(weft_queue* queue, size_t bytes, weft_buffer** created) {
  return with(__func__, {queue, created}, [&] {
    return on_queue(inner(queue),
                    [&](Queue& q) { *created = new weft_buffer{q.device(), q.allocate(bytes, 1), bytes, nullptr}; });
  });
}

weft_status weft_buffer_adopt(weft_queue* queue, void* address, size_t bytes, weft_buffer** created) {
  return with(__func__, {queue, created}, [&] {
    return on_queue(inner(queue), [&](Queue& q) {
      *created =
          new weft_buffer{q.device(), address_of(address), bytes, adopt(q.device(), address_of(address), bytes, {})};
    });
  });
}

void* weft_buffer_address(weft_buffer* buffer) { return reinterpret_cast<void*>(buffer->start); }
size_t weft_buffer_bytes(weft_buffer* buffer) { return buffer->bytes; }

void weft_buffer_destroy(weft_buffer* buffer) {
  if (buffer == nullptr) return;
  guarded([&] {
    buffer->lease != nullptr ? buffer->device.leases().close(*buffer->lease)
                             : buffer->device.memory().deallocate(buffer->start);
  });
  delete buffer;
}

weft_status weft_copy(weft_queue* queue, const void* from, void* to, size_t bytes) {
  return with(__func__, {queue}, [&] { return api::copy(inner(queue), from, bytes, to, bytes, 1, true); });
}

weft_status weft_fill(weft_queue* queue, void* to, size_t count, const void* element, size_t element_bytes) {
  return with(__func__, {queue, element}, [&] { return api::fill(inner(queue), to, count, element, element_bytes); });
}

weft_status weft_module_open(const char* path, weft_module** opened) {
  return with(__func__, {path, opened}, [&] { return api::open_module(path, nullptr, 0, inner(opened)); });
}

weft_status weft_module_from_bytes(const void* bytes, size_t size, weft_module** opened) {
  return with(__func__, {bytes, opened}, [&] { return api::open_module(nullptr, bytes, size, inner(opened)); });
}

weft_kernel* weft_module_kernel_at(weft_module* module, size_t index) {
  return reinterpret_cast<weft_kernel*>(api::kernel_at(inner(module), index));
}

weft_status weft_module_kernel(weft_module* module, const char* name, weft_kernel** found) {
  return with(__func__, {module, name, found}, [&] { return api::find_kernel(inner(module), name, inner(found)); });
}

const char* weft_kernel_name(weft_kernel* kernel) { return api::name_of(inner(kernel)); }
size_t weft_kernel_parameter_count(weft_kernel* kernel) { return parameters_of(kernel).size(); }

weft_status weft_kernel_parameter(weft_kernel* kernel, size_t index, weft_type* found) {
  return with(__func__, {kernel, found}, [&] {
    return guarded([&] {
      if (index >= parameters_of(kernel).size())
        fail(weft::errc::invalid_argument, "kernel ", weft_kernel_name(kernel), " has no parameter ", index,
             "; it has ", parameters_of(kernel).size());
      *found = std::bit_cast<weft_type>(std::bit_cast<api::parameter>(parameters_of(kernel)[index]).type);
    });
  });
}

weft_status weft_launch(weft_queue* queue, weft_kernel* kernel, const weft_grid* grid, const weft_argument* arguments,
                        size_t count) {
  return with(__func__, {queue, kernel, grid, count != 0 ? static_cast<const void*>(arguments) : grid}, [&] {
    api::launch_shape shape{{}, {1, 1, 1}, grid->shared_bytes, grid->threads};
    std::ranges::copy(grid->groups, shape.groups);
    // No threads at all is an empty launch.
    if (std::ranges::count(grid->groups, 0) != 3 || std::ranges::count(grid->group_size, 0) != 3)
      std::ranges::copy(grid->group_size, shape.group_size);
    return api::launch_by_name(inner(queue), inner(kernel), &shape, reinterpret_cast<const api::argument*>(arguments),
                               count);
  });
}
