find_program(WEFT_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

set(lit ${WEFT_LIT} --no-progress-bar -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_TOOLS_BINARY_DIR})

# The passes' tests share one run, since starting lit takes longer than any of them. None of them is ever skipped.
add_test(NAME compiler.ir COMMAND ${lit} -v -j1 ${CMAKE_CURRENT_SOURCE_DIR}/ir)
set_tests_properties(compiler.ir PROPERTIES FAIL_REGULAR_EXPRESSION "UNSUPPORTED: " LABELS compiler TIMEOUT 900)

# One CTest test for each other file, so that each is counted, and a skip shows as one.
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu *.test)
list(FILTER tests EXCLUDE REGEX "^Inputs/")
foreach(test IN LISTS tests)
  add_test(NAME compiler.${test} COMMAND ${lit} -a ${CMAKE_CURRENT_SOURCE_DIR}/${test})
  set_tests_properties(compiler.${test} PROPERTIES SKIP_REGULAR_EXPRESSION "UNSUPPORTED: " LABELS compiler TIMEOUT 900)
endforeach()
set_tests_properties(compiler.cuda/assemble_all.test PROPERTIES COST 100)
set_tests_properties(compiler.programs/aarch64_suite.test compiler.packaging/git_url.test PROPERTIES COST 1000 TIMEOUT 1800)
