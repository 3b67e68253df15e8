# The client library. It uses nothing else of this tree, so another project can take it with add_subdirectory().
find_package(PostgreSQL REQUIRED)
find_library(PQXX_LIBRARY pqxx REQUIRED)

add_library(freshet_client STATIC freshet/address.cpp freshet/connection.cpp freshet/subscription.cpp
                                  freshet/values.cpp)
target_compile_features(freshet_client PUBLIC cxx_std_20)
target_include_directories(freshet_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(freshet_client PUBLIC ${PQXX_LIBRARY} PRIVATE PostgreSQL::PostgreSQL)
