# Runs it on the default device, and on check.
function(add_example_test name)
  add_test(NAME examples.${name} COMMAND ${name} ${ARGN})
  add_test(NAME examples.${name}.check COMMAND ${name} ${ARGN})
  set_tests_properties(examples.${name}.check PROPERTIES ENVIRONMENT WEFT_DEVICE=check)
  set_tests_properties(examples.${name} examples.${name}.check PROPERTIES RESOURCE_LOCK ${name})
endfunction()

foreach(name saxpy gemm attention)
  weft_add_program(${name} ${name}.cpp)
  add_example_test(${name})
endforeach()

# Linked statically where it can be, so that the program runs on a machine that lacks it.
find_library(PNG_LIBRARY NAMES libpng.a png)
find_package(PNG 1.6)
if(NOT PNG_FOUND)
  message(WARNING "The path tracer is left out: it needs libpng (libpng-dev on Debian and Ubuntu).")
  return()
endif()

weft_add_program(path_tracer
  path_tracer/host_check.cpp path_tracer/main.cpp path_tracer/options.cpp path_tracer/png.cpp)
target_link_libraries(path_tracer PRIVATE PNG::PNG)
add_example_test(path_tracer --size=96x54 --samples=8 --output=small.png)
