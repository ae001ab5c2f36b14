/* Weft for C, and for languages that bind to C. docs/guides/modules.md has an example.
 *
 * Any function may be called from any thread. A function that returns a status other than WEFT_OK has done
 * nothing. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The result of a call. Each failure corresponds to the `weft::errc` of the same name. */
typedef enum weft_status {
  WEFT_OK,
  WEFT_INVALID_ARGUMENT,
  WEFT_OUT_OF_MEMORY,
  WEFT_UNSUPPORTED,
  WEFT_KERNEL_FAILED,
  WEFT_DEVICE_LOST
} weft_status;

/* Returns the message of the calling thread's latest failed call. */
const char* weft_last_error(void);

/* A GPU, or all the cores of the CPU. A device and its strings last until the process ends. */
typedef struct weft_device weft_device;
/* Runs work on one device, in order and asynchronously. */
typedef struct weft_queue weft_queue;
/* A range of a device's memory. */
typedef struct weft_buffer weft_buffer;
/* A set of named kernels, which lasts until the process ends. */
typedef struct weft_module weft_module;
/* A kernel of a module. A kernel and its name last until the process ends. */
typedef struct weft_kernel weft_kernel;

/* Finds a device by its index, where the best device comes first. Sets `found` to null past the last device. */
weft_status weft_device_at(size_t index, weft_device** found);
/* Finds a device by a name such as "cuda:1". A null name selects the default device. */
weft_status weft_device_named(const char* name, weft_device** found);
/* Returns the name that selects the device, such as "cuda:0". */
const char* weft_device_name(weft_device* device);
/* Returns the maker's name for the device. */
const char* weft_device_model(weft_device* device);
/* Returns the size of all the device's memory. */
uint64_t weft_device_memory_bytes(weft_device* device);
/* Returns whether the device has a feature, given by a name that `weft devices` prints, such as "fp64". */
int weft_device_has(weft_device* device, const char* feature);

/* Creates a queue on a device. */
weft_status weft_queue_create(weft_device* device, weft_queue** created);
/* Creates a queue that submits to a cudaStream_t or hipStream_t, which must outlive the queue. */
weft_status weft_queue_adopt(weft_device* device, void* stream, weft_queue** created);
/* Blocks until the queue's work has finished, and reports the first failure of a kernel since the last wait. */
weft_status weft_queue_wait(weft_queue* queue);
/* Makes later work on `queue` wait for the work submitted to `other` so far, without blocking the host. */
weft_status weft_queue_follow(weft_queue* queue, weft_queue* other);
/* Waits for the queue and destroys it. A null queue is ignored. */
void weft_queue_destroy(weft_queue* queue);

/* Allocates an uninitialised buffer on the queue's device. */
weft_status weft_buffer_create(weft_queue* queue, size_t bytes, weft_buffer** created);
/* Creates a buffer over memory that something else allocated, on cuda, rocm or cpu. */
weft_status weft_buffer_adopt(weft_queue* queue, void* address, size_t bytes, weft_buffer** created);
/* Returns the buffer's device address. The host may offset it, but not read through it. */
void* weft_buffer_address(weft_buffer* buffer);
/* Returns the size of the buffer in bytes. */
size_t weft_buffer_bytes(weft_buffer* buffer);
/* Destroys a buffer without blocking. A null buffer is ignored. */
void weft_buffer_destroy(weft_buffer* buffer);

/* Copies between two ranges, each in host memory or in a buffer. It has finished with a host range when it returns. */
weft_status weft_copy(weft_queue* queue, const void* from, void* to, size_t bytes);
/* Sets `count` elements in a buffer to the `element_bytes` bytes at `element`. */
weft_status weft_fill(weft_queue* queue, void* to, size_t count, const void* element, size_t element_bytes);

/* The values of `weft_type::form`, which say how a parameter is passed. */
enum { WEFT_VALUE, WEFT_POINTER, WEFT_SPAN };
/* The values of `weft_type::number`, which say what kind of number a value or an element is. */
enum { WEFT_OTHER, WEFT_BOOL, WEFT_INT, WEFT_UINT, WEFT_FLOAT, WEFT_BFLOAT };

/* The type of a kernel's parameter or argument. All members but `form` describe the value itself, or the elements of
 * a pointer or span. */
typedef struct weft_type {
  uint8_t form;   /* One of WEFT_VALUE, WEFT_POINTER and WEFT_SPAN. */
  uint8_t number; /* One of WEFT_OTHER to WEFT_BFLOAT. */
  uint8_t is_const;
  uint32_t bytes; /* The size, which is 0 for void. */
} weft_type;

/* One argument of a launch. */
typedef struct weft_argument {
  weft_type type;
  const void* data; /* The address of a value, or the device address itself for a pointer or span. */
  size_t count;     /* The number of elements of a span. */
} weft_argument;

/* How many groups a launch has, how many threads each group has, and how much dynamic shared memory each group gets. */
typedef struct weft_grid {
  uint32_t groups[3];
  uint32_t group_size[3];
  uint64_t shared_bytes;
  uint64_t threads; /* If not 0, Weft chooses `groups` and `group_size` to cover this many threads. */
} weft_grid;

/* Opens a module file. */
weft_status weft_module_open(const char* path, weft_module** opened);
/* Opens a module from the contents of a module file in memory. */
weft_status weft_module_from_bytes(const void* bytes, size_t size, weft_module** opened);
/* Returns a module's kernel by its index in the order of their names, or null past the last kernel. */
weft_kernel* weft_module_kernel_at(weft_module* module, size_t index);
/* Finds a module's kernel by its name, and fails if there is none. */
weft_status weft_module_kernel(weft_module* module, const char* name, weft_kernel** found);

/* Returns the kernel's name. */
const char* weft_kernel_name(weft_kernel* kernel);
/* Returns the number of the kernel's parameters. */
size_t weft_kernel_parameter_count(weft_kernel* kernel);
/* Finds the type of one of the kernel's parameters. */
weft_status weft_kernel_parameter(weft_kernel* kernel, size_t index, weft_type* found);
/* Runs a kernel on a grid with `count` arguments. It copies the values, and does not wait. */
weft_status weft_launch(weft_queue* queue, weft_kernel* kernel, const weft_grid* grid, const weft_argument* arguments,
                        size_t count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
