freshet_library(plan PUBLIC freshet_functions)
