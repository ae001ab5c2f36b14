# Compiles and runs the manual's samples: fragments inside the frames here, and whole files by their page's commands.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(samples ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/samples.py)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS samples.py ${pages})
execute_process(COMMAND ${samples} extract ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)

weft_add_program(manual_tests host_frames.cpp kernel_frames.cpp matrix_frames.cpp ../device/fixture.cpp)
target_compile_options(manual_tests PRIVATE -O1)
target_include_directories(manual_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(manual_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${WEFT_EIGEN_HEADERS})
target_link_libraries(manual_tests PRIVATE GTest::gtest_main)
gtest_discover_tests(manual_tests TEST_PREFIX manual. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS manual TIMEOUT 300)

foreach(page IN LISTS pages)
  file(STRINGS ${page} fences REGEX "^(```(sh|c|cmake|python)|// [a-z_]+[.]cpp)$")
  if(fences)
    cmake_path(GET page FILENAME name)
    add_test(NAME manual.${name} COMMAND ${samples} run ${PROJECT_BINARY_DIR} ${page})
    set_tests_properties(manual.${name} PROPERTIES LABELS manual TIMEOUT 300)
  endif()
endforeach()
