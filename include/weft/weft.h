/* Weft for C, and for languages that bind to C. docs/modules.md has an example.
 *
 * Any function may be called from any thread. One that returns a status has done nothing unless that is WEFT_OK. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum weft_status {
  WEFT_OK,
  WEFT_INVALID_ARGUMENT,
  WEFT_OUT_OF_MEMORY,
  WEFT_UNSUPPORTED,
  WEFT_KERNEL_FAILED,
  WEFT_DEVICE_LOST
} weft_status;

/* Why this thread's latest failed call failed. */
const char* weft_last_error(void);

/* Devices, modules and kernels last until the process ends, and so do their texts. */
typedef struct weft_device weft_device;
typedef struct weft_queue weft_queue;
typedef struct weft_buffer weft_buffer;
typedef struct weft_module weft_module;
typedef struct weft_kernel weft_kernel;

/* Best first. Gives null past the last. */
weft_status weft_device_at(size_t index, weft_device** found);
/* A name such as "cuda:1"; or null, for the default device. */
weft_status weft_device_named(const char* name, weft_device** found);
const char* weft_device_name(weft_device* device);
const char* weft_device_model(weft_device* device);
uint64_t weft_device_memory_bytes(weft_device* device);
/* Takes a name that `weft devices` prints, such as "fp64". */
int weft_device_has(weft_device* device, const char* feature);

weft_status weft_queue_create(weft_device* device, weft_queue** created);
/* Submits to a cudaStream_t or hipStream_t, which must outlive the queue. */
weft_status weft_queue_adopt(weft_device* device, void* stream, weft_queue** created);
/* Also reports the first failure of a kernel since the last wait. */
weft_status weft_queue_wait(weft_queue* queue);
/* Makes later work here wait for what `other` has been given so far. Does not block. */
weft_status weft_queue_follow(weft_queue* queue, weft_queue* other);
/* Waits. Takes null too. */
void weft_queue_destroy(weft_queue* queue);

weft_status weft_buffer_create(weft_queue* queue, size_t bytes, weft_buffer** created);
/* Lets Weft use memory that something else allocated, on cuda, rocm or cpu. */
weft_status weft_buffer_adopt(weft_queue* queue, void* address, size_t bytes, weft_buffer** created);
/* A device address: the host may offset it, but not read through it. */
void* weft_buffer_address(weft_buffer* buffer);
size_t weft_buffer_bytes(weft_buffer* buffer);
/* Never blocks. Takes null too. */
void weft_buffer_destroy(weft_buffer* buffer);

/* Each range is the host's or in a buffer. Has finished with a host range when it returns. */
weft_status weft_copy(weft_queue* queue, const void* from, void* to, size_t bytes);
weft_status weft_fill(weft_queue* queue, void* to, size_t count, const void* element, size_t element_bytes);

enum { WEFT_VALUE, WEFT_POINTER, WEFT_SPAN };
enum { WEFT_OTHER, WEFT_BOOL, WEFT_INT, WEFT_UINT, WEFT_FLOAT, WEFT_BFLOAT };

typedef struct weft_type {
  uint8_t form;   /* WEFT_VALUE, WEFT_POINTER or WEFT_SPAN. The rest describes the value, or an element */
  uint8_t number; /* WEFT_OTHER to WEFT_BFLOAT */
  uint8_t is_const;
  uint32_t bytes; /* 0 for void */
} weft_type;

typedef struct weft_argument {
  weft_type type;
  const void* data; /* where a value is; else the device address itself */
  size_t count;     /* of a span's elements */
} weft_argument;

typedef struct weft_grid {
  uint32_t groups[3];
  uint32_t group_size[3];
  uint64_t shared_bytes;
  uint64_t threads; /* if not 0, it replaces the first two with whole groups that cover this many */
} weft_grid;

weft_status weft_module_open(const char* path, weft_module** opened);
weft_status weft_module_from_bytes(const void* bytes, size_t size, weft_module** opened);
/* In the order of their names. Gives null past the last. */
weft_kernel* weft_module_kernel_at(weft_module* module, size_t index);
weft_status weft_module_kernel(weft_module* module, const char* name, weft_kernel** found);

const char* weft_kernel_name(weft_kernel* kernel);
size_t weft_kernel_parameter_count(weft_kernel* kernel);
weft_status weft_kernel_parameter(weft_kernel* kernel, size_t index, weft_type* found);
/* Copies the values, and does not wait. */
weft_status weft_launch(weft_queue* queue, weft_kernel* kernel, const weft_grid* grid, const weft_argument* arguments,
                        size_t count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
