# What the Vulkan back end needs to build: headers and spirv-as. It links nothing.

# These headers suit any architecture, so a cross build may take the host's. Only they are exposed,
# and not the rest of the folder that holds them.
find_path(WEFT_VULKAN_HEADERS vulkan/vulkan_core.h HINTS ENV VULKAN_SDK /usr PATH_SUFFIXES include
  CMAKE_FIND_ROOT_PATH_BOTH REQUIRED)
find_path(WEFT_SPIRV_HEADERS spirv/unified1/spirv.hpp HINTS ENV VULKAN_SDK /usr PATH_SUFFIXES include
  CMAKE_FIND_ROOT_PATH_BOTH REQUIRED)
find_program(WEFT_SPIRV_AS spirv-as HINTS ENV VULKAN_SDK PATH_SUFFIXES bin NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/vulkan)
file(MAKE_DIRECTORY ${generated})
foreach(folder ${WEFT_VULKAN_HEADERS}/vulkan ${WEFT_VULKAN_HEADERS}/vk_video ${WEFT_SPIRV_HEADERS}/spirv)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${folder} ${generated}/${name} SYMBOLIC)
endforeach()

add_custom_command(OUTPUT ${generated}/probe.spv.inc
  COMMAND ${WEFT_SPIRV_AS} --target-env vulkan1.2 ${CMAKE_CURRENT_LIST_DIR}/probe.spvasm -o ${generated}/probe.spv
  COMMAND ${CMAKE_COMMAND} -DINPUT=${generated}/probe.spv -P ${CMAKE_CURRENT_LIST_DIR}/list_words.cmake
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/probe.spvasm ${CMAKE_CURRENT_LIST_DIR}/list_words.cmake
  BYPRODUCTS ${generated}/probe.spv
  VERBATIM)

target_sources(weft_runtime PRIVATE ${generated}/probe.spv.inc)
target_include_directories(weft_runtime SYSTEM PRIVATE ${generated})
