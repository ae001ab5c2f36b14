# The kernels' mathematics, compiled for the host, where the tests can play the worst device that Vulkan allows.
file(GLOB library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/compiler/devicelib/math/*.cpp)
add_executable(mathematics_tests ${library} accuracy_test.cpp long_double_test.cpp played_device.cpp rounding_test.cpp
  soft_arithmetic_test.cpp)
target_include_directories(mathematics_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(mathematics_tests PRIVATE -O1 -ffp-contract=off)
target_link_libraries(mathematics_tests PRIVATE GTest::gtest_main)
gtest_discover_tests(mathematics_tests TEST_PREFIX mathematics. NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS mathematics TIMEOUT 600)
