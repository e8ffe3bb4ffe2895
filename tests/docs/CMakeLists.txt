function(test_docs name label)
    add_test(NAME docs.${name} COMMAND ${ARGN})
    set_tests_properties(docs.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120 LABELS "${label}")
    tl_use_test_cache(docs.${name})
endfunction()

tl_add_program(docs_channel SOURCES channel.c STEPS channel_steps.h LINK tailloop_core m)
tl_add_program(docs_manual SOURCES manual.c STEPS manual_steps.h LINK tailloop_core m)
tl_add_program(docs_porting RUNTIME porting.c STEPS porting_steps.h CUDA porting_kernels.cu NEEDS_CUDA
    LINK tailloop_core m)

test_docs(channel.cpu "" docs_channel cpu 37 12)
test_docs(manual.cpu "" docs_manual cpu)
foreach(engine cdp graph persistent host)
    test_docs(channel.model.${engine} "" docs_channel_model ${engine} 5 4)
    test_docs(manual.model.${engine} "" docs_manual_model ${engine})
    test_docs(channel.card.${engine} gpu docs_channel ${engine} 300 12)
endforeach()
foreach(engine cdp host)
    test_docs(porting.model.${engine} "" docs_porting_model ${engine})
endforeach()
if(TARGET docs_porting)
    test_docs(porting.card gpu docs_porting)
endif()

# Without Python these two are listed as not run.
find_package(Python3 3.9 COMPONENTS Interpreter QUIET)
set(checker ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py)
test_docs(pages "" ${checker})
test_docs(checker_finds_mistakes "" ${checker} ${CMAKE_CURRENT_SOURCE_DIR}/broken)
set_tests_properties(docs.checker_finds_mistakes PROPERTIES
    PASS_REGULAR_EXPRESSION "compiled_nowhere.*no file.*no heading.* 3 problem")
set_tests_properties(docs.pages docs.checker_finds_mistakes PROPERTIES DISABLED $<NOT:$<BOOL:${Python3_FOUND}>>)
