add_executable(weft_tool main.cpp devices.cpp dump.cpp files.cpp module.cpp vendor_tools.cpp)
target_link_libraries(weft_tool PRIVATE weft weft_contract)
target_compile_definitions(weft_tool PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
set_target_properties(weft_tool PROPERTIES OUTPUT_NAME weft BUILD_RPATH_USE_ORIGIN ON)

find_library(WEFT_SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
find_path(WEFT_SPIRV_TOOLS_HEADERS spirv-tools/libspirv.hpp REQUIRED)
target_include_directories(weft_tool SYSTEM PRIVATE ${WEFT_SPIRV_TOOLS_HEADERS})
target_link_libraries(weft_tool PRIVATE ${WEFT_SPIRV_TOOLS_LIBRARY})

target_include_directories(weft_tool SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(weft_tool PRIVATE WEFT_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
target_link_libraries(weft_tool PRIVATE ${LLVM_LIBRARY_DIR}/libLLVMSupport.a ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a)
# A driver may load another LLVM, which must not bind to these symbols.
target_link_options(weft_tool PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
