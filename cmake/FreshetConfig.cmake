# Installed for find_package(Freshet), which gives the library freshet_client.
include(CMakeFindDependencyMacro)
find_dependency(PostgreSQL)
include(${CMAKE_CURRENT_LIST_DIR}/FreshetTargets.cmake)
