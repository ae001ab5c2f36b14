/* Takes the module of driver/modules.cpp. */
#include <weft/weft.h>

#include <assert.h>
#include <string.h>

static int fails(weft_status status, weft_status code, const char* words) {
  return status == code && strstr(weft_last_error(), words) != NULL;
}

int main(int argc, char** argv) {
  weft_device *device, *listed;
  weft_queue *queue, *other;
  weft_buffer *buffer, *adopted;
  weft_module* module;
  weft_kernel* kernel;
  weft_type type;
  int numbers[3] = {1, 2, 3}, seven = 7, large = 1 << 20;
  weft_grid grid = {{1, 1, 1}, {16, 1, 1}, 0, 0}, covering = {{0}, {0}, 0, 3}, empty = {{0}, {0}, 0, 0};
  weft_argument arguments[2] = {{{WEFT_SPAN, WEFT_INT, 0, 4}, NULL, 3}, {{WEFT_VALUE, WEFT_INT, 0, 4}, NULL, 0}};

  assert(argc == 2 && weft_device_named(NULL, &device) == WEFT_OK && strcmp(weft_device_name(device), "cpu") == 0);
  assert(weft_device_has(device, "fp64") && !weft_device_has(device, "wings") && weft_device_memory_bytes(device) > 0);
  assert(weft_device_at(1000, &listed) == WEFT_OK && listed == NULL);
  assert(fails(weft_device_named("abacus", &listed), WEFT_INVALID_ARGUMENT, "abacus"));
  assert(fails(weft_queue_create(NULL, &queue), WEFT_INVALID_ARGUMENT, "weft_queue_create was given a null pointer"));
  assert(fails(weft_queue_adopt(device, NULL, &queue), WEFT_UNSUPPORTED, "cannot adopt"));
  assert(weft_queue_create(device, &queue) == WEFT_OK && weft_queue_create(device, &other) == WEFT_OK);
  assert(fails(weft_buffer_create(queue, (size_t)1 << 62, &buffer), WEFT_OUT_OF_MEMORY, "cannot allocate"));
  assert(weft_buffer_create(queue, sizeof numbers, &buffer) == WEFT_OK && weft_buffer_bytes(buffer) == sizeof numbers);
  assert(weft_copy(queue, numbers, weft_buffer_address(buffer), sizeof numbers) == WEFT_OK);
  assert(weft_fill(queue, weft_buffer_address(buffer), 1, &seven, sizeof seven) == WEFT_OK);

  assert(fails(weft_module_from_bytes("nonsense", 8, &module), WEFT_INVALID_ARGUMENT, "not a Weft module"));
  assert(weft_module_open(argv[1], &module) == WEFT_OK && weft_module_kernel(module, "twice", &kernel) == WEFT_OK);
  assert(weft_module_kernel_at(module, 0) == kernel && weft_module_kernel_at(module, 1) == NULL);
  assert(weft_kernel_parameter_count(kernel) == 2 && weft_kernel_parameter(kernel, 1, &type) == WEFT_OK);
  assert(type.form == WEFT_VALUE && type.number == WEFT_INT && type.bytes == 2);
  assert(fails(weft_kernel_parameter(kernel, 2, &type), WEFT_INVALID_ARGUMENT, "twice has no parameter 2"));

  arguments[0].data = weft_buffer_address(buffer);
  arguments[1].data = &large;
  assert(fails(weft_launch(queue, kernel, &grid, arguments, 2), WEFT_INVALID_ARGUMENT, "does not fit int16"));
  arguments[1].data = &seven;
  assert(weft_launch(queue, kernel, &grid, arguments, 2) == WEFT_OK && weft_launch(queue, kernel, &empty, arguments, 2) == WEFT_OK);
  assert(weft_queue_follow(other, queue) == WEFT_OK);
  assert(weft_copy(other, weft_buffer_address(buffer), numbers, sizeof numbers) == WEFT_OK);
  assert(numbers[0] == 21 && numbers[2] == 13);

  assert(weft_buffer_adopt(queue, numbers, sizeof numbers, &adopted) == WEFT_OK);
  arguments[0].data = numbers;
  assert(weft_launch(queue, kernel, &covering, arguments, 2) == WEFT_OK && weft_queue_wait(queue) == WEFT_OK);
  assert(numbers[0] == 49);

  weft_buffer_destroy(adopted);
  weft_buffer_destroy(buffer);
  weft_queue_destroy(other);
  weft_queue_destroy(queue);
  return 0;
}
