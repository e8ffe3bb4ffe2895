include(../shim/Scenarios.cmake)

tl_add_scenarios(planner
    ENGINES cdp graph persistent host cpu serial
    HEAVY *.a_sum_has_the_bits_*
    SOURCES executables.c launches.c plans.c sweeps.c
    STEPS ../../examples/slabs/slabs_steps.h)
target_include_directories(planner_tests_objects PRIVATE ../../host ../../device)
