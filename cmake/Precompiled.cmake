# Most of the time that a small file takes to compile goes into the same few headers, so those are compiled once.

set(common_headers algorithm array atomic bit charconv chrono cmath condition_variable deque filesystem functional map
                   memory mutex numeric optional set span string thread unordered_map variant vector fmt/format.h)
list(TRANSFORM common_headers REPLACE "(.+)" "<\\1>")

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(kind source test)
  add_library(precompiled_${kind} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(precompiled_${kind} PRIVATE fmt::fmt)
  target_precompile_headers(precompiled_${kind} PRIVATE ${common_headers})
  # With a time in it, the header would never come from ccache, and nor would anything that uses it.
  target_compile_options(precompiled_${kind} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endforeach()
target_precompile_headers(precompiled_test PRIVATE <gtest/gtest.h>)
target_compile_options(precompiled_test PRIVATE -O0)

# freshet_precompiled(TARGET source|test)
# Tests are not optimised. A source file with other flags needs the property SKIP_PRECOMPILE_HEADERS.
function(freshet_precompiled target kind)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_precompile_headers(${target} REUSE_FROM precompiled_${kind})
  if(kind STREQUAL test)
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()
