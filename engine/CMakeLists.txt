find_package(Boost REQUIRED COMPONENTS context)

freshet_library(engine PUBLIC freshet_common
                PRIVATE freshet_connectors freshet_executor freshet_formats freshet_parser freshet_planner
                        Boost::context spdlog::spdlog)
