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

# The template may also use the caller's variables.
function(assemble_shader name width)
  set(shader ${generated}/${name}_${width}.spv)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${name}.spvasm.in ${shader}asm @ONLY)
  add_custom_command(OUTPUT ${shader}.inc
    COMMAND ${WEFT_SPIRV_AS} --target-env vulkan1.2 ${shader}asm -o ${shader}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${shader} -P ${CMAKE_CURRENT_LIST_DIR}/list_words.cmake
    DEPENDS ${shader}asm ${CMAKE_CURRENT_LIST_DIR}/list_words.cmake
    BYPRODUCTS ${shader}
    VERBATIM)
  target_sources(weft_runtime PRIVATE ${shader}.inc)
endfunction()

assemble_shader(probe 32)
set(capability "OpCapability Float64")
assemble_shader(probe 64)
set(piece u32)
assemble_shader(mover 4)
set(piece Quad)
assemble_shader(mover 16)
target_include_directories(weft_runtime SYSTEM PRIVATE ${generated})
