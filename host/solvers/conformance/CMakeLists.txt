wac_library(conformance wac_solvers)
# The reference loops need no speed, and this halves the time to compile them.
target_compile_options(wac_conformance PRIVATE -O1)
