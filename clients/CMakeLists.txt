add_subdirectory(cpp)
freshet_warnings(freshet_client)
add_subdirectory(cpp/watch)

add_executable(client_example cpp/example.cpp)
target_link_libraries(client_example PRIVATE freshet_client)
target_compile_options(client_example PRIVATE -O0)
freshet_warnings(client_example)
