find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# web/weft.py builds the runtime for web pages.
list(FILTER sources EXCLUDE REGEX "/runtime/(web/|stdpar_heap/|backends/webgpu/browser)[^/]*$")
add_library(weft_runtime OBJECT ${sources})
include(backends/vulkan/backend.cmake)
target_link_libraries(weft_runtime PUBLIC weft_headers weft_contract)
weft_precompile_headers(weft_runtime PRIVATE <algorithm> <chrono> <condition_variable> <deque> <filesystem> <map> <sstream>
  <thread> backends/backend.hpp core/message.hpp)

add_library(weft SHARED $<TARGET_OBJECTS:weft_runtime> $<TARGET_OBJECTS:weft_contract>)
add_library(weft_static STATIC $<TARGET_OBJECTS:weft_runtime> $<TARGET_OBJECTS:weft_contract>)
foreach(library weft weft_static)
  target_link_libraries(${library} PUBLIC weft_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# What --weft-stdpar links into a program, to make its heap unified memory.
add_library(weft_stdpar STATIC stdpar_heap/operators.cpp stdpar_heap/c_functions.cpp)
target_include_directories(weft_stdpar PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_stdpar PRIVATE weft_headers)
install(TARGETS weft_stdpar ARCHIVE DESTINATION lib)

set_target_properties(weft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# The library's threads outlive the plugin that loaded it, so dlclose must leave it mapped.
if(APPLE)
  # It does so with any library that has thread-local variables.
  target_link_options(weft PRIVATE LINKER:-exported_symbol,__ZN4weft6detail3abi* LINKER:-exported_symbol,_weft_*)
else()
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
  set_target_properties(weft PROPERTIES LINK_DEPENDS ${exports})
  target_link_options(weft PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
endif()
