set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
wac_optional_part(MPI MPI MPI_CXX_FOUND)

add_library(wac_mpi MODULE mpi_ranks.cpp)
target_link_libraries(wac_mpi PRIVATE wac_flags MPI::MPI_CXX)
install(TARGETS wac_mpi LIBRARY DESTINATION lib)
