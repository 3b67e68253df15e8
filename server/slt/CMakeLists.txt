find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PostgreSQL REQUIRED)
find_package(ZLIB REQUIRED)

freshet_library(slt PUBLIC freshet_common PostgreSQL::PostgreSQL PRIVATE OpenSSL::Crypto ZLIB::ZLIB)
