// A libcuda.so.1 that lists one card, of the chip in MOCK_CHIP and with the driver in MOCK_DRIVER. It runs nothing.
// The test points all other functions at `succeed`.
#include <stdlib.h>
#include <string.h>

int succeed(void) { return 0; }

int cuDriverGetVersion(int* version) {
  *version = atoi(getenv("MOCK_DRIVER"));
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuDeviceTotalMem_v2(size_t* bytes) {
  *bytes = (size_t)1 << 30;
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute) {
  enum { warp_size = 10, major = 75, minor = 76 };
  const int chip = atoi(getenv("MOCK_CHIP"));
  *value = attribute == major ? chip / 10 : attribute == minor ? chip % 10 : attribute == warp_size ? 32 : 1024;
  return 0;
}

int cuMemAlloc_v2(void** start, size_t bytes) { return posix_memalign(start, 4096, bytes); }

int cuMemHostAlloc(void** start, size_t bytes) {
  *start = calloc(1, bytes);
  return 0;
}

int cuFuncGetAttribute(int* value) {
  *value = 1024;
  return 0;
}
