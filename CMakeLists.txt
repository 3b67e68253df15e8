cmake_minimum_required(VERSION 3.25)
project(Freshet VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Precompiled.cmake)
include(cmake/Library.cmake)
include(cmake/Bitcode.cmake)
enable_testing()

# A folder uses only those before it.
foreach(folder grammar common functions parser plan catalog auth planner storage codegen formats executor connectors
               engine clients server tests bench fuzz)
  add_subdirectory(${folder})
endforeach()

include(cmake/Install.cmake)
include(cmake/Sanitizers.cmake)
