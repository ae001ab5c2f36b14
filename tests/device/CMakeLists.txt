# The public interface, on every device present. WEFT_FULL_TESTS=1 adds the slow and the greedy tests.
weft_add_program(device_tests
  atomic_test.cpp
  buffer_test.cpp
  collective_test.cpp
  failure_test.cpp
  fixture.cpp
  heap_counter.cpp
  launch_test.cpp
  library_test.cpp
  math_test.cpp
  pointer_test.cpp
  print_test.cpp
  queue_test.cpp
  shared_memory_test.cpp
  target_test.cpp)
# Kernels are optimised at any level, and the host code builds much sooner at this one.
target_compile_options(device_tests PRIVATE -O1 -UNDEBUG)
target_link_libraries(device_tests PRIVATE GTest::gtest_main)

# The devices are those of the machine that runs the tests, which need not be the one that built them.
gtest_discover_tests(device_tests
  TEST_PREFIX device.
  NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS device TIMEOUT 300)
