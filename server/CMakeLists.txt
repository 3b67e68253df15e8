find_package(CLI11 REQUIRED)

add_subdirectory(wire)
add_subdirectory(gate)
add_subdirectory(console)
add_subdirectory(http)
add_subdirectory(settings)
add_subdirectory(slt)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(freshet ${sources})
# Listed first, so that its malloc stands before the C library's. Sanitizers bring their own.
if(NOT FRESHET_SANITIZE)
  target_link_libraries(freshet PRIVATE jemalloc)
  target_sources(freshet PRIVATE allocator.cpp)
endif()
target_link_libraries(freshet PRIVATE freshet_gate freshet_http freshet_settings freshet_slt freshet_watch CLI11::CLI11
                                      spdlog::spdlog)
freshet_warnings(freshet)

# Parsing flags takes no time, and optimising CLI11 takes a lot.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(main.cpp serve.cpp PROPERTIES COMPILE_DEFINITIONS FRESHET_VERSION="${PROJECT_VERSION}")
