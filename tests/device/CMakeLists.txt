# The public interface, on every device present. WEFT_FULL_TESTS=1 adds the slow and the greedy tests.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weft_add_program(device_tests ${sources})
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
