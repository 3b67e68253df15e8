# freshet_warnings(TARGET)
function(freshet_warnings target)
  # Designated initialisers that leave out defaulted members are the house style.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers)
endfunction()

# freshet_library(NAME [PUBLIC libs...] [PRIVATE libs...] [TEST libs...] [EXCLUDE files...])
# Makes the library freshet_NAME of the current folder's sources, and the program NAME_test of its *_test.cpp files.
function(freshet_library name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE;TEST;EXCLUDE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources ${ARG_EXCLUDE} "")
  set(tests ${sources})
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")

  add_library(freshet_${name} STATIC ${sources})
  target_include_directories(freshet_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(freshet_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  freshet_warnings(freshet_${name})
  freshet_precompiled(freshet_${name} source)

  if(tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE freshet_${name} ${ARG_TEST} GTest::gtest_main)
    freshet_precompiled(${name}_test test)
    add_test(NAME ${name} COMMAND ${name}_test)
  endif()
endfunction()
