# The toolchain for web pages: cmake -B web --toolchain PREFIX/lib/cmake/Weft/WeftWeb.cmake

set(CMAKE_SYSTEM_NAME Emscripten)
set(CMAKE_SYSTEM_PROCESSOR wasm64)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/web")
set(WEFT_WEB ON)
set(Weft_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "The folder of Weft's CMake package")

get_filename_component(weft_driver "${CMAKE_CURRENT_LIST_DIR}/../../../bin/weft++" ABSOLUTE)
if(NOT CMAKE_AR)
  # Without this, a missing Emscripten would show only as an unknown compiler.
  execute_process(COMMAND "${weft_driver}" --weft-web -print-prog-name=llvm-ar RESULT_VARIABLE weft_status
    OUTPUT_VARIABLE weft_archiver ERROR_VARIABLE weft_problem OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT weft_status EQUAL 0)
    message(FATAL_ERROR "${weft_problem}")
  endif()
  string(REGEX REPLACE "ar$" ranlib weft_indexer "${weft_archiver}")
  set(CMAKE_AR "${weft_archiver}" CACHE FILEPATH "The archiver")
  set(CMAKE_RANLIB "${weft_indexer}" CACHE FILEPATH "The indexer of archives")
endif()

foreach(language C CXX)
  set(CMAKE_${language}_COMPILER "${weft_driver}" --weft-web)
  # CMake would read these from a program, and cannot read a page.
  set(CMAKE_${language}_ABI_COMPILED TRUE)
  set(CMAKE_${language}_SIZEOF_DATA_PTR 8)
  set(CMAKE_${language}_BYTE_ORDER LITTLE_ENDIAN)
endforeach()
