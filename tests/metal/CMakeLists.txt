# docs/reference/metal.md says what these check. On a Mac they use Metal itself.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_library(WEFT_LIBOBJC libobjc.so.4)

set(back_end ${PROJECT_SOURCE_DIR}/runtime/backends/metal)
weft_add_program(metal_tests back_end_test.cpp ../device/fixture.cpp)
add_executable(metal_mistakes mistakes_test.cpp ${back_end}/api.cpp)
add_executable(metal_list_api list_api.cpp)
foreach(program metal_tests metal_mistakes metal_list_api)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${program} PRIVATE -O1)
  target_link_libraries(${program} PRIVATE weft_headers GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
endforeach()

add_test(NAME metal.api COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_api.py
  $<TARGET_FILE:metal_list_api> ${back_end}/api.hpp)
set_tests_properties(metal.api PROPERTIES LABELS metal SKIP_RETURN_CODE 77)
foreach(program metal_tests metal_mistakes)
  gtest_discover_tests(${program} TEST_PREFIX metal. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS metal TIMEOUT 300)
endforeach()

if(APPLE OR NOT WEFT_LIBOBJC)
  return()
endif()
add_subdirectory(stand_in)

# The suite meets the stand-in as an Apple GPU. These have private storage, or SIMD-groups wider than their subgroups.
function(add_test_of_gpu gpu program filter)
  add_test(NAME metal.${gpu}.${program} COMMAND ${program} --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(metal.${gpu}.${program} PROPERTIES LABELS metal TIMEOUT 600 FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests"
    ENVIRONMENT "WEFT_METAL_FRAMEWORK=$<TARGET_FILE:metal_stand_in>;METAL_STAND_IN_GPUS=${gpu}")
endfunction()
add_test_of_gpu(amd metal_tests *)
add_test_of_gpu(amd device_tests Copies.*/metal_0:Fills.*/metal_0:Collectives.*/metal_0:StoredPointers.*/metal_0)
add_test_of_gpu(virtual device_tests StoredPointers.*/metal_0:Tiles.*/metal_0)
add_test_of_gpu(intel device_tests Collectives.*/metal_0)
