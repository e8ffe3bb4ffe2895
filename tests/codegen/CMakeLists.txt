if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    add_test(NAME codegen.complex
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/complex.sh ${CMAKE_C_COMPILER} ${TAILLOOP_CPU_STEP_FLAGS}
                -isystem ${PROJECT_SOURCE_DIR}/device/include)
endif()

# The model cannot see what nvcc makes of the code, so these tests read its output.
if(NOT TAILLOOP_HAS_CUDA)
    return()
endif()

# The fast-math option stands for a user's, which the flags of a steps file must override.
add_library(arithmetic_ptx OBJECT)
set_target_properties(arithmetic_ptx PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual)
_tailloop_add_gpu_steps(arithmetic_ptx arithmetic_steps.h)
target_link_libraries(arithmetic_ptx PRIVATE tailloop_core_headers)
target_compile_options(arithmetic_ptx PRIVATE --use_fast_math)
add_test(NAME codegen.arithmetic COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/arithmetic.sh $<TARGET_OBJECTS:arithmetic_ptx>)

find_package(Python3 COMPONENTS Interpreter)
if(TARGET tailloop_bench AND TAILLOOP_CDP AND Python3_FOUND)
    add_executable(helpers helpers.c)
    target_link_libraries(helpers PRIVATE tailloop_core m)
    tailloop_add_steps(helpers helpers_steps.h)
    add_test(NAME codegen.linked
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_linked.py $<TARGET_FILE:example_plate>
                $<TARGET_FILE:tailloop_command> $<TARGET_FILE:helpers>)
    set_tests_properties(codegen.linked PROPERTIES
        SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION PATH=path_list_append:${CUDAToolkit_BIN_DIR})
    if(NOT "90" IN_LIST TAILLOOP_CUDA_ARCHITECTURES AND NOT "90-real" IN_LIST TAILLOOP_CUDA_ARCHITECTURES)
        set_tests_properties(codegen.linked PROPERTIES DISABLED ON)
    endif()
endif()

if(TARGET CUDA::nvrtc AND TAILLOOP_CDP AND Python3_FOUND)
    add_executable(emit_slabs emit_slabs.c)
    target_link_libraries(emit_slabs PRIVATE tailloop_core m)
    tailloop_add_steps(emit_slabs ../../examples/slabs/slabs_steps.h)
    add_test(NAME codegen.emitted
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_emitted.py $<TARGET_FILE:emit_slabs>)
    set_tests_properties(codegen.emitted PROPERTIES
        SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION PATH=path_list_append:${CUDAToolkit_BIN_DIR})
endif()
