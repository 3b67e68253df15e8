# Compiler flags, and the packages that more than one folder uses.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^19\\.")
  message(FATAL_ERROR "Freshet needs clang 19, because its JIT reads that compiler's bitcode. "
                      "Configure with: cmake --preset release")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Optimised kernels find the functions that they call by name in the running program.
set(CMAKE_ENABLE_EXPORTS ON)
add_link_options(-fuse-ld=lld)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
                                  CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

set(FRESHET_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
if(FRESHET_SANITIZE)
  # The check `function` reads the bytes before a function that is called. Before a kernel, nothing may be mapped.
  add_compile_options(-fsanitize=${FRESHET_SANITIZE} -fno-sanitize=function -fno-sanitize-recover=all -O1
                      -gline-tables-only)
  add_link_options(-fsanitize=${FRESHET_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(GTest REQUIRED)
