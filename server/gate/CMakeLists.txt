freshet_library(gate PUBLIC freshet_engine freshet_wire)
