add_library(weft_image OBJECT kernel.cpp module.cpp print_format.cpp programs.cpp)
target_include_directories(weft_image PUBLIC ${PROJECT_SOURCE_DIR})
