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

if(TARGET tailloop_bench)
    add_test(NAME codegen.registers COMMAND_EXPAND_LISTS
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/registers.sh ${CMAKE_CUDA_COMPILER}
                "$<FILTER:$<TARGET_OBJECTS:tailloop_bench>,INCLUDE,(slabs|jacobi)_steps.*gpu>" $<TARGET_FILE:tailloop_core>)
    if(NOT "90" IN_LIST TAILLOOP_CUDA_ARCHITECTURES AND NOT "90-real" IN_LIST TAILLOOP_CUDA_ARCHITECTURES)
        set_tests_properties(codegen.registers PROPERTIES DISABLED ON)
    endif()
endif()
