# Takes the place of CMake's search for nvcc, when this folder is on CMAKE_MODULE_PATH.
if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
  message(FATAL_ERROR "Weft's CUDA support needs a Ninja or Makefile generator, and this is ${CMAKE_GENERATOR}")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/Compiler.cmake")
set(_CMAKE_PROCESSING_LANGUAGE CUDA)
include(CMakeFindBinUtils)
unset(_CMAKE_PROCESSING_LANGUAGE)
file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeCUDACompiler.cmake"
  "include([==[${CMAKE_CURRENT_LIST_DIR}/Compiler.cmake]==])\n")
