# There are many steps, and gcc's copies of each loop for other strides and for remainders cost minutes and gain nothing.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND TAILLOOP_CPU_STEP_FLAGS
        -O2 -ftree-vectorize -fvect-cost-model=dynamic --param=vect-epilogues-nomask=0 -fno-schedule-insns2 -fno-gcse -g0)
endif()

tl_add_library(tailloop_solve
    SOURCES
        balance.c build.c cg.c coarsen.c discretise.c embed.c fields.c floating.c jacobi.c memory.c multigrid.c
        problem.c pt.c regions.c run.c solver.c sor.c spectrum.c status.c stopping.c table.c values.c
    STEPS steps/f64.h steps/f32.h
    INCLUDE ../include
    LINK tailloop_core)
