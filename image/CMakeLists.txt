add_library(weft_image OBJECT kernel.cpp cpu_program.cpp print_format.cpp)
target_include_directories(weft_image PUBLIC ${PROJECT_SOURCE_DIR})
