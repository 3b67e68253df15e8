find_program(ANTLR4 antlr4 REQUIRED)
find_path(ANTLR4_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR4_RUNTIME antlr4-runtime REQUIRED)

set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/grammar)
set(generated ${output}/SqlLexer.cpp ${output}/SqlLexer.h ${output}/SqlParser.cpp ${output}/SqlParser.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${ANTLR4} -Dlanguage=Cpp -Werror -no-listener -package freshet::grammar -o ${output} SqlLexer.g4 SqlParser.g4
  DEPENDS SqlLexer.g4 SqlParser.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating the SQL lexer and parser")

add_library(freshet_grammar STATIC ${generated})
# The generated sources put u8 literals into std::string, which C++20 forbids.
set_target_properties(freshet_grammar PROPERTIES CXX_STANDARD 17)
target_compile_options(freshet_grammar PRIVATE -w)
target_include_directories(freshet_grammar SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated ${ANTLR4_INCLUDE_DIR})
target_link_libraries(freshet_grammar PUBLIC ${ANTLR4_RUNTIME})
