add_library(weft_contract OBJECT archive.cpp kernel.cpp module.cpp print_format.cpp programs/webgpu.cpp version_1.cpp)
target_include_directories(weft_contract PUBLIC ${PROJECT_SOURCE_DIR})
