freshet_library(connectors PUBLIC freshet_formats PRIVATE freshet_auth freshet_storage TEST freshet_storage)

find_package(CURL 7.87 REQUIRED)
target_link_libraries(freshet_connectors PRIVATE CURL::libcurl)
target_sources(connectors_test PRIVATE ../tests/support/mock_http_server.cpp ../tests/support/mock_registry.cpp)

find_package(PostgreSQL REQUIRED)
find_library(PQXX_LIBRARY pqxx REQUIRED)
target_link_libraries(freshet_connectors PRIVATE ${PQXX_LIBRARY} PostgreSQL::PostgreSQL)
