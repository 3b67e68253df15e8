# The preset "fuzz" builds these, and instruments the libraries that they use.
function(freshet_fuzzer name)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  freshet_warnings(${name}_fuzzer)
endfunction()

freshet_fuzzer(sql freshet_parser)
freshet_fuzzer(protocol freshet_wire)
freshet_fuzzer(value freshet_functions)
freshet_fuzzer(text_formats freshet_formats)
freshet_fuzzer(pgoutput freshet_connectors)
