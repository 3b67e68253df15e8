find_package(OpenSSL 3 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

freshet_library(auth PUBLIC freshet_catalog PRIVATE OpenSSL::SSL ICU::uc)
