# tailloop_add_steps(<target> <steps file>...)
#     Compiles each steps file for the CPU and for the GPU, with the flags that make both give the same bits.
#     It also embeds the file's text, so that plans can be compiled at run time.
#     TAILLOOP_EXTRA_STEP_FLAGS comes last for the C compiler, so -O0 there makes steps quick to build and debug.
# tailloop_add_kernels(<target> <.cu file>...)
#     Compiles files of kernels so that the scheduler can launch them.

# Cache entries, so that a parent project sees them too. The definition keeps libcu++ out of cooperative_groups.h,
# which saves four seconds a file and changes no instruction.
set(TAILLOOP_EXACT_FLAGS -fno-fast-math -ffp-contract=off CACHE INTERNAL "")
set(TAILLOOP_CPU_STEP_FLAGS -O3 ${TAILLOOP_EXACT_FLAGS} -fno-math-errno -fno-trapping-math -fno-tree-slp-vectorize
    CACHE INTERNAL "")
set(TAILLOOP_GPU_STEP_FLAGS -fmad=false -prec-div=true -prec-sqrt=true -ftz=false -D_CG_LIMIT_INCLUDED_DEPENDENCIES
    CACHE INTERNAL "")

set(TAILLOOP_EMBED_SCRIPT ${CMAKE_CURRENT_LIST_DIR}/EmbedText.cmake CACHE INTERNAL "")

# Adds to a target a source file that includes another, so that one file can be compiled in several ways.
function(_tailloop_add_wrapper target file suffix first_line)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file STEM stem)
    string(MD5 hash "${file}")
    string(SUBSTRING ${hash} 0 6 hash)
    set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/${target}.steps/${stem}-${hash}.${suffix}")
    file(CONFIGURE OUTPUT "${wrapper}" CONTENT "${first_line}\n#include \"${file}\"\n" @ONLY)
    target_sources(${target} PRIVATE "${wrapper}")
    set_source_files_properties("${wrapper}" TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

# What only gcc lets a flag change: the type of a constant, and the 80 bits of the x87.
function(_tailloop_gcc_arithmetic result)
    set(flags)
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
        set(flags -fno-single-precision-constant)
        if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
            list(APPEND flags -mfpmath=sse)
        endif()
    endif()
    set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Makes the header that holds a steps file's text. The rule has a target of its own, as `target` may belong to
# another directory.
function(_tailloop_embed_steps target file result)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    string(MD5 hash "${file}")
    string(SUBSTRING ${hash} 0 6 hash)
    set(${result} "${CMAKE_CURRENT_BINARY_DIR}/${target}.steps/text-${hash}.h")
    if(TARGET ${target}_text_${hash})
        return(PROPAGATE ${result})
    endif()
    set(needs "${TAILLOOP_EMBED_SCRIPT}")
    get_source_file_property(generated "${file}" GENERATED)
    if(generated OR EXISTS "${file}")
        list(APPEND needs "${file}")
    endif()
    add_custom_command(OUTPUT "${${result}}" DEPENDS ${needs} DEPFILE "${${result}}.d" VERBATIM
        COMMAND ${CMAKE_COMMAND} "-DSTEPS=${file}" "-DOUTPUT=${${result}}"
            "-DINCLUDES=$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include/?$>"
            -P "${TAILLOOP_EMBED_SCRIPT}")
    add_custom_target(${target}_text_${hash} DEPENDS "${${result}}")
    add_dependencies(${target} ${target}_text_${hash})
    set_property(GLOBAL APPEND PROPERTY tailloop_text_targets ${target}_text_${hash})
    return(PROPAGATE ${result})
endfunction()

# A short loop that straddles two cache lines of code can take twice as long. Clang unrolls by itself.
function(_tailloop_add_cpu_steps target file)
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
        set(layout -falign-loops=64 -funroll-loops --param=max-unroll-times=4 --param=max-unrolled-insns=48)
    endif()
    _tailloop_gcc_arithmetic(arithmetic)
    _tailloop_embed_steps(${target} "${file}" text)
    _tailloop_add_wrapper(${target} "${file}" cpu.c "#define TL_STEPS_CPU\n#include \"${text}\"" ${layout} ${arithmetic}
        ${TAILLOOP_CPU_STEP_FLAGS} ${TAILLOOP_EXTRA_STEP_FLAGS})
endfunction()

# A function that is not a kernel would take 254 registers, and leave room for only one block of the persistent
# kernel on a multiprocessor. For an architecture that is only virtual, ptxas warns about any such limit.
function(_tailloop_register_limit target most result)
    get_target_property(architectures ${target} CUDA_ARCHITECTURES)
    if(NOT architectures MATCHES "virtual")
        set(${result} -Xptxas=--device-function-maxrregcount=${most} PARENT_SCOPE)
    endif()
endfunction()

# Without CUDA the C compiler makes an empty GPU half.
function(_tailloop_add_gpu_steps target file)
    if(TAILLOOP_HAS_CUDA)
        _tailloop_register_limit(${target} 128 register_limit)
        _tailloop_add_wrapper(${target} "${file}" gpu.cu "#define TL_STEPS_GPU" ${TAILLOOP_GPU_STEP_FLAGS} ${register_limit})
        tailloop_add_kernels(${target})
    else()
        _tailloop_add_wrapper(${target} "${file}" gpu.c "#define TL_STEPS_GPU")
    endif()
endfunction()

function(tailloop_add_steps target)
    foreach(file IN LISTS ARGN)
        _tailloop_add_cpu_steps(${target} "${file}")
        _tailloop_add_gpu_steps(${target} "${file}")
    endforeach()
endfunction()

function(tailloop_add_kernels target)
    if(NOT TAILLOOP_HAS_CUDA)
        message(FATAL_ERROR "tailloop_add_kernels(${target}): this tailloop was built without CUDA")
    endif()
    target_sources(${target} PRIVATE ${ARGN})
    target_compile_features(${target} PRIVATE cuda_std_17)
    set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
endfunction()
