# Random kernels against the host. docs/internals/differential-testing.md tells how to run more of them.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(add_differential_test name)
  add_test(NAME differential.${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py --weft++ ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft++
            --keep ${CMAKE_CURRENT_BINARY_DIR}/failures ${ARGN})
  set_tests_properties(differential.${name} PROPERTIES LABELS differential TIMEOUT 3600 COST 100 SKIP_RETURN_CODE 77)
endfunction()

# Halves of two batches, so that two cores share the work and both optimisation levels run.
add_differential_test(quick --seed 1 --first 125 --kernels 50)
add_differential_test(long --seed 2 --kernels 200 --only-if WEFT_FULL_TESTS)
add_differential_test(generator_is_well_defined --seed 3 --kernels 200 --sanitize --only-if WEFT_FULL_TESTS)

# Few kernels, which between them use every family.
add_differential_test(language.quick --language all --seed 1649 --kernels 7)
# PoCL 3.1 once took a branch of this kernel to be the same for all threads.
add_differential_test(language.loop_results --language all --seed 21 --first 1837 --kernels 1)
# This kernel passes a structure that is aligned beyond its members, by value, to a recursive function.
add_differential_test(language.aligned_argument --language all --seed 21 --first 2043 --kernels 1)
add_differential_test(language.long --language all --seed 8 --kernels 200 --only-if WEFT_FULL_TESTS)
add_differential_test(language.generator_is_well_defined
  --language all --seed 9 --kernels 200 --sanitize --only-if WEFT_FULL_TESTS)

function(add_returned_threads_test name)
  add_test(NAME differential.returned_threads.${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/returned_threads.py
            --weft++ ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft++ ${ARGN})
  set_tests_properties(differential.returned_threads.${name} PROPERTIES
    LABELS differential TIMEOUT 3600 COST 50 SKIP_RETURN_CODE 77)
endfunction()

add_returned_threads_test(quick --kernels 6)
add_returned_threads_test(long --first 100 --kernels 60 --only-if WEFT_FULL_TESTS)
