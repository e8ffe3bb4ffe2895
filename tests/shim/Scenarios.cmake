# Included by each suite of scenarios. The first one builds the shim.
include_guard(GLOBAL)

set(shim ${CMAKE_CURRENT_LIST_DIR})
tl_add_library(tailloop_shim
    SOURCES ${shim}/runner.cpp ${shim}/checks.c ${shim}/fixtures.c
    STEPS ${shim}/common_steps.h
    CUDA ${shim}/common_kernels.cu
    INCLUDE ${shim}
    LINK tailloop_core GTest::gtest)
target_compile_options(tailloop_shim_objects PRIVATE -ffp-contract=off)
target_sources(tailloop_shim PRIVATE ${shim}/flavour_real.c)
target_sources(tailloop_shim_model PRIVATE ${shim}/flavour_model.c)

# tl_add_scenarios(NAME [MODEL_ONLY] ENGINES <engine>... [MODEL <C files that steer the model>...] ...)
# A program of scenarios, with the rest as for tl_add_program. It makes a test NAME.ENGINE for each engine,
# on the model, and NAME.ENGINE.card, with the label gpu, for each engine that a real GPU can run.
function(tl_add_scenarios name)
    cmake_parse_arguments(PARSE_ARGV 1 arg MODEL_ONLY "" "ENGINES;MODEL;SOURCES;RUNTIME;STEPS;CUDA")
    set(program ${name}_tests)
    tl_add_program(${program}
        SOURCES ${arg_SOURCES} RUNTIME ${arg_RUNTIME} STEPS ${arg_STEPS} CUDA ${arg_CUDA} LINK tailloop_shim)
    target_compile_options(${program}_objects PRIVATE -ffp-contract=off)
    target_sources(${program}_model PRIVATE ${arg_MODEL})
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ${arg_MODEL_ONLY})
    foreach(engine IN LISTS arg_ENGINES)
        set(options --gtest_filter=${engine}/*)
        add_test(NAME ${name}.${engine} COMMAND ${program}_model ${options})
        set_tests_properties(${name}.${engine} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
        if(NOT arg_MODEL_ONLY AND NOT engine MATCHES "^(cpu|serial)$")
            add_test(NAME ${name}.${engine}.card COMMAND ${program} ${options})
            set_tests_properties(${name}.${engine}.card PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS gpu)
        endif()
    endforeach()
endfunction()
