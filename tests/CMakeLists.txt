# Preloaded into programs that may have no sanitizer runtime.
add_library(fault_layer MODULE fault/preload.cpp fault/disk_faults.cpp fault/durable_image.cpp)
target_include_directories(fault_layer PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(fault_layer PRIVATE -fno-sanitize=all)
target_link_options(fault_layer PRIVATE -fno-sanitize=all)
freshet_warnings(fault_layer)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(program_test ${sources} fault/disk_faults.cpp fault/durable_image.cpp)
target_link_libraries(program_test PRIVATE freshet_client freshet_functions freshet_slt GTest::gtest_main)
target_link_libraries(program_test PRIVATE mock_http mock_kafka)
freshet_precompiled(program_test test)
target_compile_definitions(program_test PRIVATE FRESHET_PROGRAM="$<TARGET_FILE:freshet>"
                                                FRESHET_CLIENT_EXAMPLE="$<TARGET_FILE:client_example>"
                                                FRESHET_FAULT_LAYER="$<TARGET_FILE:fault_layer>"
                                                FRESHET_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(program_test client_example fault_layer)
freshet_warnings(program_test)

include(GoogleTest)
# ctest starts the tests of the highest COST first, and the short ones then run beside them.
set(long_tests "Crash.*:Property.*:ChangeProperty.*:SinkProperty.*")
gtest_discover_tests(program_test DISCOVERY_MODE PRE_TEST TEST_FILTER ${long_tests} PROPERTIES TIMEOUT 900 COST 30)
gtest_discover_tests(program_test DISCOVERY_MODE PRE_TEST TEST_FILTER -${long_tests} PROPERTIES TIMEOUT 900)

# Every test has servers, ports and folders of its own, so any two can run at once.
function(add_script_test name script)
  foreach(workers 1 4)
    add_test(NAME ${name}:${workers} COMMAND freshet test --workers ${workers} ${script}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name}:${workers} PROPERTIES TIMEOUT 300)
  endforeach()
endfunction()

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/sql-tests/*.slt
     ${PROJECT_SOURCE_DIR}/examples/*.slt)
foreach(script ${scripts})
  add_script_test(${script} ${script})
endforeach()

foreach(area relational time patterns)
  set(folder conformance/${area})
  file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/../shared/${folder}/*.slt)
  foreach(script ${scripts})
    cmake_path(GET script FILENAME name)
    add_script_test(${folder}/${name} ${script})
    if(NOT area STREQUAL relational)
      add_test(NAME ${folder}/${name}:restarts COMMAND freshet test --workers 2 --restart-after-writes ${script})
      set_tests_properties(${folder}/${name}:restarts PROPERTIES TIMEOUT 300)
    endif()
  endforeach()
  if(NOT scripts)
    add_test(NAME ${folder} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ../shared/${folder} is missing")
    set_tests_properties(${folder} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  endif()
endforeach()

set(FRESHET_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python 3.11 or later that has psycopg2")
foreach(way selects views)
  add_test(NAME corpus:${way}
           COMMAND ${FRESHET_PYTHON} corpus.py --program $<TARGET_FILE:freshet> --ways ${way} --every 20 --jobs 1
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(corpus:${way} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 COST 20)
endforeach()

add_test(NAME differential
         COMMAND ${FRESHET_PYTHON} -m differential --program $<TARGET_FILE:freshet> --queries 400 --jobs 1 --shrink 1
                 --output ${PROJECT_BINARY_DIR}/differences
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(differential PROPERTIES TIMEOUT 900 COST 20)

add_test(NAME event_time
         COMMAND ${FRESHET_PYTHON} -m event_time --program $<TARGET_FILE:freshet>
                 --output ${PROJECT_BINARY_DIR}/differences
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(event_time PROPERTIES TIMEOUT 900 COST 20)

add_executable(disk_control endurance/disk_control.cpp fault/disk_faults.cpp fault/durable_image.cpp)
target_include_directories(disk_control PRIVATE ${PROJECT_SOURCE_DIR})
freshet_warnings(disk_control)

function(add_endurance_test name)
  add_test(NAME endurance:${name} COMMAND ${FRESHET_PYTHON} -m ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(endurance:${name} PROPERTIES TIMEOUT 1800)
endfunction()

set(kills endurance.kills --program $<TARGET_FILE:freshet> --layer $<TARGET_FILE:fault_layer>
          --control $<TARGET_FILE:disk_control>)
add_endurance_test(kills ${kills} --kills 14)
set_tests_properties(endurance:kills PROPERTIES COST 20)
add_endurance_test(lying_disk ${kills} --lying-disk --only commit)
set_tests_properties(endurance:lying_disk PROPERTIES PASS_REGULAR_EXPRESSION "an acknowledged statement is lost")
add_endurance_test(soak endurance.soak --program $<TARGET_FILE:freshet> --minutes 0.1 --rate 200)
add_endurance_test(levels unittest endurance.levels_test)

add_test(NAME console COMMAND ${FRESHET_PYTHON} -m console WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(console PROPERTIES TIMEOUT 900 COST 20 ENVIRONMENT FRESHET_TEST_PROGRAM=$<TARGET_FILE:freshet>)
