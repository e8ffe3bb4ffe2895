option(TAILLOOP_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
if(NOT TAILLOOP_FUZZ)
    return()
endif()

set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
get_target_property(files_folder tailloop_files SOURCE_DIR)
get_target_property(files_sources tailloop_files SOURCES)
list(TRANSFORM files_sources PREPEND "${files_folder}/")
set(root "${files_folder}/../..")
list(APPEND files_sources ${root}/host/common/error.c ${root}/host/common/escape.c)

# Each fuzzer compiles the code under test itself, so the rest of the build is not instrumented.
function(add_fuzzer name)
    add_executable(${name} ${ARGN} ${files_sources})
    target_include_directories(${name} PRIVATE ${root}/src ${root}/src/include ${root}/host ${root}/host/include
        ${root}/device/include)
    target_compile_options(${name} PRIVATE -g ${sanitizers})
    target_link_options(${name} PRIVATE ${sanitizers})
    target_link_libraries(${name} PRIVATE m)
endfunction()

foreach(format npy text)
    add_fuzzer(fuzz_${format} read_fuzz.c)
    target_compile_definitions(fuzz_${format} PRIVATE FUZZ_READER=read_${format})
endforeach()

add_fuzzer(fuzz_options options_fuzz.c ${root}/src/command/parse.c ${root}/src/command/command_line.c)
