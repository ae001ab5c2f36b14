# The toolchain for web pages: cmake -B web --toolchain PREFIX/lib/cmake/Weft/WeftWeb.cmake

set(CMAKE_SYSTEM_NAME Emscripten)
set(CMAKE_SYSTEM_PROCESSOR wasm64)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/web")
set(WEFT_WEB ON)
set(Weft_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "The folder of Weft's CMake package")

get_filename_component(weft_driver "${CMAKE_CURRENT_LIST_DIR}/../../../bin/weft++" ABSOLUTE)
if(NOT CMAKE_AR)
  execute_process(COMMAND "${weft_driver}" --weft-web -c -print-search-dirs
    OUTPUT_VARIABLE weft_folders ERROR_VARIABLE weft_problem)
  if(NOT weft_folders MATCHES "programs: =([^\n]+)")
    message(FATAL_ERROR "${weft_problem}")
  endif()
  set(CMAKE_AR "${CMAKE_MATCH_1}/llvm-ar" CACHE FILEPATH "The archiver")
  set(CMAKE_RANLIB "${CMAKE_MATCH_1}/llvm-ranlib" CACHE FILEPATH "The indexer of archives")
endif()

foreach(language C CXX)
  set(CMAKE_${language}_COMPILER "${weft_driver}" --weft-web)
  # CMake would read these from a program, and cannot read a page.
  set(CMAKE_${language}_ABI_COMPILED TRUE)
  set(CMAKE_${language}_SIZEOF_DATA_PTR 8)
  set(CMAKE_${language}_BYTE_ORDER LITTLE_ENDIAN)
endforeach()
