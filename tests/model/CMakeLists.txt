add_library(tailloop_device_model STATIC
    src/block.cpp src/capture.cpp src/control.cpp src/copy.cpp src/device.cpp src/event.cpp src/fibre.cpp
    src/graph.cpp src/graph_launch.cpp src/grid.cpp src/kernel.cpp src/library.cpp src/memory.cpp src/properties.cpp
    src/signals.cpp src/stream.cpp)
target_include_directories(tailloop_device_model PUBLIC include)
target_link_libraries(tailloop_device_model PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(tailloop_device_model PRIVATE -O2 -Wconversion)
set_target_properties(tailloop_device_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# __shared__ variables are gathered by the names of their sections.
target_compile_options(tailloop_device_model INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fdata-sections>)
target_link_options(tailloop_device_model INTERFACE LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/src/shared_memory.ld)

# Code that is compiled at run time finds the model in the program, and its two tools under the names of CUDA's.
target_link_options(tailloop_device_model INTERFACE LINKER:--export-dynamic)
add_library(tailloop_model_toolkit MODULE src/toolkit.cpp)
set_target_properties(tailloop_model_toolkit PROPERTIES OUTPUT_NAME nvrtc SUFFIX .so.model)
target_link_libraries(tailloop_model_toolkit PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(tailloop_model_toolkit PRIVATE -O0)
target_compile_definitions(tailloop_model_toolkit PRIVATE
    MODEL_COMPILER="${CMAKE_CXX_COMPILER}" MODEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
    REAL_FOLDER="${CUDAToolkit_LIBRARY_DIR}" REAL_MAJOR="${CUDAToolkit_VERSION_MAJOR}")
# The cache of compiled code tells toolkits apart by their time, so this one is remade with the headers that it uses.
file(GLOB_RECURSE model_headers include/*)
set_source_files_properties(src/toolkit.cpp PROPERTIES OBJECT_DEPENDS "${model_headers}")
file(CREATE_LINK libnvrtc.so.model ${CMAKE_CURRENT_BINARY_DIR}/libnvJitLink.so.model SYMBOLIC)
add_dependencies(tailloop_device_model tailloop_model_toolkit)

if(NOT TARGET GTest::gtest)
    return()
endif()
add_executable(device_model_tests tests/kernel_test.cpp tests/runtime_test.cpp)
target_link_libraries(device_model_tests PRIVATE tailloop_device_model GTest::gtest_main)
target_compile_options(device_model_tests PRIVATE -O0)
add_test(NAME model.itself COMMAND device_model_tests)
add_test(NAME model.itself_without_protection_keys COMMAND device_model_tests)
set_tests_properties(model.itself_without_protection_keys PROPERTIES ENVIRONMENT TAILLOOP_MODEL_NO_KEYS=1)
