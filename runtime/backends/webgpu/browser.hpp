// The functions of browser.js. They name JavaScript's objects by numbers, which are never 0.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::runtime::webgpu::page {

using Handle = std::uint32_t;

/// The numbers that describe an adapter, in the order of `weftGpu.describe`.
struct Numbers {
  double max_buffer_size, max_storage_buffer_binding_size, max_uniform_buffer_binding_size;
  double max_storage_buffers_per_shader_stage, max_compute_workgroup_storage_size,
      max_compute_invocations_per_workgroup;
  double max_compute_workgroup_size[3];
  double min_subgroup_size = 0, max_subgroup_size = 0, has_timestamps = 0, is_software = 0;
};

/// The texts that `weft_gpu_text` has.
enum class Text : std::uint32_t { problem, model, driver, vendor };

extern "C" {

/// Copies as much of a text as fits, with a terminator, and returns its whole length.
std::uint32_t weft_gpu_text(Text which, char* to, std::size_t capacity);

// These suspend the program. If they fail they return 0, and `Text::problem` says why.

bool weft_gpu_find_adapter(Numbers* found);
Handle weft_gpu_open(const Numbers* limits);
/// A failure is a lack of memory, unless the device is lost.
Handle weft_gpu_create_buffer(Handle device, std::uint32_t kind, std::size_t bytes);
/// `layout` has a binding's number and its kind in turn.
Handle weft_gpu_create_pipeline(Handle device, const char* wgsl, std::size_t wgsl_bytes, const char* entry,
                                std::size_t entry_bytes, const std::uint32_t* layout, std::size_t bindings);
/// Returns once the submission has finished or the device is lost.
void weft_gpu_wait(Handle device, double submission);
void weft_gpu_yield();

// These return at once. An error makes the device lost.

/// Also sets `Text::problem`.
bool weft_gpu_is_lost(Handle device);
/// Forgets an object, and frees it if it is a device or a buffer.
void weft_gpu_destroy(Handle object);
/// `ranges` has a buffer, an offset and a size in turn.
Handle weft_gpu_create_bind_group(Handle device, Handle pipeline, const void* ranges);
void weft_gpu_write(Handle device, Handle to, std::size_t offset, const void* from, std::size_t bytes);
void weft_gpu_copy(Handle device, Handle to, std::size_t to_offset, Handle from, std::size_t from_offset,
                   std::size_t bytes);
void weft_gpu_clear(Handle device, Handle buffer, std::size_t offset, std::size_t bytes);
void weft_gpu_dispatch(Handle device, Handle pipeline, Handle group, std::size_t uniform_offset, std::uint32_t x,
                       std::uint32_t y, std::uint32_t z);
void weft_gpu_write_timestamp(Handle device, std::uint32_t query, std::uint32_t capacity);
void weft_gpu_resolve_timestamps(Handle device, std::uint32_t count, Handle to);
/// `downloads` has a destination, an offset and a size in turn.
double weft_gpu_submit(Handle device, Handle read_back, const void* downloads, std::size_t count);
double weft_gpu_finished(Handle device);
}

}  // namespace weft::runtime::webgpu::page
