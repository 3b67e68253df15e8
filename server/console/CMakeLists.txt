file(GLOB_RECURSE files CONFIGURE_DEPENDS *.html *.css *.js *.svg)
set(table ${CMAKE_CURRENT_BINARY_DIR}/files.cpp)
add_custom_command(
  OUTPUT ${table}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${table} -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS Embed.cmake ${files}
  COMMENT "Embedding the console"
  VERBATIM)

add_library(freshet_console STATIC ${table})
target_include_directories(freshet_console PUBLIC ${PROJECT_SOURCE_DIR})
freshet_warnings(freshet_console)
