cmake_minimum_required(VERSION 3.25)
include(tools/cmake/environment.cmake)
project(wac VERSION 0.1.0 LANGUAGES C CXX)

option(WAC_TESTS "Build the tests and benchmarks" ON)
option(WAC_PYTHON "Build the Python package" OFF)
option(WAC_UNITY "Compile each folder as one file" ON)
option(WAC_WERROR "Treat compiler warnings as errors" OFF)

include(tools/cmake/settings.cmake)
include(tools/cmake/dependencies.cmake)
include(tools/cmake/targets.cmake)

wac_add_folders(host)
add_subdirectory(cuda)
wac_add_folders(tools)
add_subdirectory(bench)
add_subdirectory(tests)

# The command line and whichever of its optional modules can be built here.
add_custom_target(program DEPENDS wac $<TARGET_NAME_IF_EXISTS:wac_cuda> $<TARGET_NAME_IF_EXISTS:wac_mpi>)
