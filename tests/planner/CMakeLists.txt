include(../shim/Scenarios.cmake)

tl_add_scenarios(planner
    ENGINES cdp graph persistent host cpu serial
    SOURCES launches.c plans.c
    STEPS ../../examples/slabs/slabs_steps.h)
