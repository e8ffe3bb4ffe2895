# A parent project with no build type, whose flags would change any arithmetic that they reached.
cmake_minimum_required(VERSION 3.25)
project(careless C)

add_compile_options(-ffinite-math-only -fassociative-math -fno-signed-zeros -fno-trapping-math)
add_subdirectory(${SOURCE} tailloop EXCLUDE_FROM_ALL)

add_executable(careless careless.c)
target_compile_options(careless PRIVATE -Ofast)
target_link_options(careless PRIVATE -Ofast)
target_link_libraries(careless PRIVATE tailloop_core)
tailloop_add_steps(careless careless_steps.h)
