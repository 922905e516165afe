wac_library(core fmt::fmt eigen_over_openblas OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
add_subdirectory(mpi)
