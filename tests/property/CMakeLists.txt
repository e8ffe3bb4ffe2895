include(../shim/Scenarios.cmake)

tl_ease_sanitized_steps()
tl_add_scenarios(property
    ENGINES cdp graph persistent host cpu serial
    SEEDS 2 3
    HEAVY graph/*.past_* persistent/*.past_* host/*.past_* serial/*.past_* cdp/*compiled graph/*compiled persistent/*compiled
    SOURCES draw_faces.c draw_fields.c draw_loops.c draw_operands.c draw_profiles.c draw_steps.c
        random_loops.c reference.c reference_steps.c
    STEPS random_steps.h)
