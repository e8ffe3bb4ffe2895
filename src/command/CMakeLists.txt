set(libraries tailloop_files tailloop_solve Threads::Threads m)
if(TARGET tailloop_bench)
    list(APPEND libraries tailloop_bench)
    add_compile_definitions(TAILLOOP_HAVE_BENCH)
endif()

tl_add_program(tailloop_command
    SOURCES command_line.c help.c info.c inputs.c job.c main.c outputs.c parse.c plan.c report.c solve.c watch.c
        advice.c clashes.c flux.c
    LINK ${libraries})
set_target_properties(tailloop_command PROPERTIES
    OUTPUT_NAME tailloop RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(TAILLOOP_TESTS)
    set_target_properties(tailloop_command_model PROPERTIES
        OUTPUT_NAME tailloop-model RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()

include(GNUInstallDirs)
install(TARGETS tailloop_command)
