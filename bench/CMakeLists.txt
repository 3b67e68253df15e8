find_package(PostgreSQL REQUIRED)

add_executable(bench_load load.cpp)
target_link_libraries(bench_load PRIVATE PostgreSQL::PostgreSQL)
freshet_warnings(bench_load)

add_executable(bench_digest digest.cpp)
freshet_warnings(bench_digest)

add_executable(bench_latency latency.cpp)
target_link_libraries(bench_latency PRIVATE freshet_client)
freshet_warnings(bench_latency)

add_executable(bench_decode EXCLUDE_FROM_ALL decode.cpp)
target_link_libraries(bench_decode PRIVATE freshet_formats)
freshet_warnings(bench_decode)

add_executable(bench_nexmark nexmark/generate.cpp)
freshet_warnings(bench_nexmark)
