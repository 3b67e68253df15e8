find_package(ICU REQUIRED COMPONENTS uc)

freshet_library(settings PUBLIC freshet_gate PRIVATE freshet_functions ICU::uc)
