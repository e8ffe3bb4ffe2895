tl_add_library(tailloop_core
    SOURCES box.c
    INCLUDE include ../device/include
    LINK Threads::Threads m)
