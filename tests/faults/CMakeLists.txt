# Makes each call of each driver fail in turn.
if(APPLE)
  return()  # Its linker cannot wrap a symbol.
endif()
add_executable(fault_tests faults_test.cpp injection.cpp)
weft_use_kernels(fault_tests)
set_target_properties(fault_tests PROPERTIES LINK_LIBRARIES "weft_static;GTest::gtest_main")
target_compile_options(fault_tests PRIVATE -O1)
target_include_directories(fault_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_options(fault_tests PRIVATE LINKER:--wrap=dlsym)
gtest_discover_tests(fault_tests TEST_PREFIX faults. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES LABELS device TIMEOUT 1500)
