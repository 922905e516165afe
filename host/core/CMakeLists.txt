wac_library(core fmt::fmt eigen_over_openblas ${CMAKE_DL_LIBS})
find_package(TBB REQUIRED)
target_link_libraries(wac_core PRIVATE TBB::tbb)
add_subdirectory(mpi)
