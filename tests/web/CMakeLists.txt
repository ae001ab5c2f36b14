# Web pages in Chromium, and WGSL in its compiler. These need WEFT_FULL_TESTS=1 and what scripts/web.sh installs.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(add_browser_test name script)
  add_test(NAME web.${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  # The first one waits while Emscripten compiles its libraries.
  set_tests_properties(web.${name} PROPERTIES LABELS web SKIP_RETURN_CODE 77 RESOURCE_LOCK browser TIMEOUT 1800)
endfunction()

foreach(suite Saxpy Runtime Language Library Files Cuda Guide Demo)
  add_browser_test(${suite} test_pages.py ${PROJECT_BINARY_DIR} ${suite})
endforeach()

foreach(program device_tests manual_tests interop_tests weft_precompiled)
  if(TARGET ${program})
    add_browser_test(tint.${program} check_with_tint.py --only-if-full --dump-with $<TARGET_FILE:weft_tool> $<TARGET_FILE:${program}>)
  endif()
endforeach()

add_test(NAME web.without_emscripten COMMAND weft_driver --weft-web ${PROJECT_SOURCE_DIR}/examples/saxpy.cpp)
set_tests_properties(web.without_emscripten PROPERTIES LABELS web ENVIRONMENT "PATH=${CMAKE_CURRENT_BINARY_DIR};WEFT_EMSCRIPTEN="
  PASS_REGULAR_EXPRESSION "--weft-web needs Emscripten, and finds none")
