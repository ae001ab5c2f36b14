add_executable(weft_opt main.cpp)
set_target_properties(weft_opt PROPERTIES OUTPUT_NAME weft-opt)
target_link_libraries(weft_opt PRIVATE weft_compiler weft_bitcode weft_contract LLVM)
