find_package(GTest)
if(NOT GTest_FOUND)
  # Building Weft does not need it, and ./dev test installs it.
  add_test(NAME googletest_is_installed COMMAND ${CMAKE_COMMAND} -E false)
  return()
endif()
include(GoogleTest)

add_subdirectory(compiler)
add_subdirectory(device)
add_subdirectory(differential)
add_subdirectory(metal)
add_subdirectory(rocm)
add_subdirectory(runtime)
