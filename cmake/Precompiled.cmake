# Most of the time that a small file takes to compile goes into the same few headers, so those are compiled once.
# CMake's own way puts the build folder's path into the result, and then two checkouts share nothing in ccache.
# So the compiler is given system headers alone, with one that declares nothing as its main file.

set(common_headers algorithm array atomic bit charconv chrono cmath condition_variable deque filesystem functional map
                   memory mutex numeric optional set span string thread unordered_map variant vector fmt/format.h)

function(precompile kind flags)
  list(TRANSFORM ARGN PREPEND --include= OUTPUT_VARIABLE includes)
  string(TOUPPER "CMAKE_CXX_FLAGS_${CMAKE_BUILD_TYPE}" build_type_flags)
  separate_arguments(all_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${${build_type_flags}}")
  get_directory_property(options COMPILE_OPTIONS)
  add_custom_command(
    OUTPUT ${kind}.pch
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++${CMAKE_CXX_STANDARD} ${all_flags} ${options} ${flags} -DFMT_SHARED ${includes}
            -fpch-instantiate-templates -Xclang -fno-pch-timestamp -MD -MF ${kind}.pch.d -x c++-header
            /usr/include/stdc-predef.h -o ${kind}.pch
    DEPFILE ${kind}.pch.d
    VERBATIM)
  add_custom_target(precompiled_${kind} DEPENDS ${kind}.pch)
endfunction()

precompile(source "" ${common_headers})
precompile(test "-O0;-DGTEST_HAS_PTHREAD=1" ${common_headers} gtest/gtest.h)

# freshet_precompiled(TARGET source|test)
# Tests are not optimised.
function(freshet_precompiled target kind)
  add_dependencies(${target} precompiled_${kind})
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_compile_options(${target} PRIVATE
                         "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include-pch ${PROJECT_BINARY_DIR}/${kind}.pch>")
  if(kind STREQUAL test)
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()
