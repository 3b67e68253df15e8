# Preloaded into programs that may have no sanitizer runtime.
add_library(fault_layer MODULE fault/preload.cpp fault/durable_image.cpp)
target_include_directories(fault_layer PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(fault_layer PRIVATE -fno-sanitize=all)
target_link_options(fault_layer PRIVATE -fno-sanitize=all)
freshet_warnings(fault_layer)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(program_test ${sources} fault/durable_image.cpp)
target_link_libraries(program_test PRIVATE freshet_slt GTest::gtest_main)
target_compile_options(program_test PRIVATE -O0)
target_compile_definitions(program_test PRIVATE FRESHET_PROGRAM="$<TARGET_FILE:freshet>"
                                                FRESHET_FAULT_LAYER="$<TARGET_FILE:fault_layer>"
                                                FRESHET_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
freshet_warnings(program_test)

include(GoogleTest)
gtest_discover_tests(program_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/sql-tests/*.slt
     ${PROJECT_SOURCE_DIR}/examples/*.slt)
foreach(script ${scripts})
  foreach(workers 1 4)
    add_test(NAME ${script}:${workers} COMMAND freshet test --workers ${workers} ${script}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${script}:${workers} PROPERTIES TIMEOUT 300)
  endforeach()
endforeach()
