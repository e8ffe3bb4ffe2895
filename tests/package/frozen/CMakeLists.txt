# A user's project, written against release 1.0. Every later release must build and run it as it stands: add to
# this folder, but change nothing in it.
cmake_minimum_required(VERSION 3.25)
project(frozen ${LANGUAGES})

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(tailloop GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(tailloop)
else()
    find_package(tailloop 1.0 REQUIRED)
endif()
enable_testing()

function(add_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE tailloop::tailloop)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_program(roots roots.c)
tailloop_add_steps(roots roots_steps.h)

add_program(slab slab.c)

add_program(caller caller.cpp)
tailloop_add_steps(caller roots_steps.h)

if(TAILLOOP_HAS_CUDA)
    add_program(collatz collatz.c)
    tailloop_add_kernels(collatz collatz.cu)
endif()
