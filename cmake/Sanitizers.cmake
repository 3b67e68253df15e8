# After all targets: what programs need to run under a sanitizer. The flags are in Toolchain.cmake, and the run-time
# options in CMakePresets.json.
add_library(c11_threads OBJECT EXCLUDE_FROM_ALL tools/sanitizers/c11_threads.cpp)
freshet_warnings(c11_threads)
if(FRESHET_SANITIZE MATCHES thread)
  foreach(kafka_user freshet connectors_test engine_test program_test)
    target_link_libraries(${kafka_user} PRIVATE c11_threads)
  endforeach()
endif()
