# Without Python these are listed as not run.
find_package(Python3 3.9 COMPONENTS Interpreter QUIET)
set(checker ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.py)
add_test(NAME layers.includes COMMAND ${checker})
add_test(NAME layers.checker_finds_a_circle COMMAND ${checker} ${CMAKE_CURRENT_SOURCE_DIR}/circle)
set_tests_properties(layers.checker_finds_a_circle PROPERTIES PASS_REGULAR_EXPRESSION "comes later.*a circle.*2 problems")
set_tests_properties(layers.includes layers.checker_finds_a_circle PROPERTIES DISABLED $<NOT:$<BOOL:${Python3_FOUND}>>)
