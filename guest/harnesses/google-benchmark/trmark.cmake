# SPDX-License-Identifier: LGPL-2.1-or-later
# trmark_google_benchmark(TARGET...) makes those suites ones for trrecord to count.

function(trmark_google_benchmark)
    file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/link-flags" flags)
    foreach(target IN LISTS ARGN)
        target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/trmark_benchmark.cc")
        target_link_options(${target} PRIVATE ${flags})
    endforeach()
endfunction()
