# The demo as a project of its own, with any C++20 compiler:
#
#   cmake -S examples/path_tracer -B demo && cmake --build demo && demo/path_tracer
#
# It uses an installed Weft, or else the one at -DWEFT_GIT_URL.
cmake_minimum_required(VERSION 3.25)
project(PathTracer LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(WEFT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Weft GIT_REPOSITORY "${WEFT_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Weft)
else()
  find_package(Weft 0.1 REQUIRED)
endif()

# With --toolchain PREFIX/lib/cmake/Weft/WeftWeb.cmake, it is a web page.
if(EMSCRIPTEN)
  add_executable(index)
  weft_target_sources(index web/main.cpp)
  set(page ${CMAKE_CURRENT_SOURCE_DIR}/web/page)
  target_link_options(index PRIVATE --shell-file=${page}.html --js-library=${page}.js)
  set_target_properties(index PROPERTIES LINK_DEPENDS "${page}.html;${page}.js")
  return()
endif()

find_package(PNG 1.6 REQUIRED)

add_executable(path_tracer host_check.cpp options.cpp png.cpp)
weft_target_sources(path_tracer main.cpp)
target_link_libraries(path_tracer PRIVATE PNG::PNG)
