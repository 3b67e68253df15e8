set(mock_http_sources http/testing/mock_http_server.cpp http/testing/mock_registry.cpp)
freshet_library(connectors PUBLIC freshet_formats PRIVATE freshet_auth freshet_storage TEST freshet_storage
                EXCLUDE ${mock_http_sources} kafka/testing/mock_kafka.cpp)

find_package(CURL 7.87 REQUIRED)
target_link_libraries(freshet_connectors PRIVATE CURL::libcurl)
add_library(mock_http STATIC ${mock_http_sources})
target_link_libraries(mock_http PUBLIC freshet_formats)
freshet_warnings(mock_http)
freshet_precompiled(mock_http test)
target_link_libraries(connectors_test PRIVATE mock_http)

find_package(PostgreSQL REQUIRED)
find_library(PQXX_LIBRARY pqxx REQUIRED)
target_link_libraries(freshet_connectors PRIVATE ${PQXX_LIBRARY} PostgreSQL::PostgreSQL)

find_library(RDKAFKA rdkafka REQUIRED)
target_link_libraries(freshet_connectors PRIVATE ${RDKAFKA} spdlog::spdlog)
add_library(mock_kafka STATIC kafka/testing/mock_kafka.cpp)
target_include_directories(mock_kafka PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(mock_kafka PRIVATE ${RDKAFKA})
freshet_warnings(mock_kafka)
freshet_precompiled(mock_kafka test)
target_link_libraries(connectors_test PRIVATE mock_kafka)
