# conda-forge's HDF5 has no pkg-config file, and Debian's no CMake package.
find_path(hdf5_headers H5Cpp.h PATH_SUFFIXES hdf5/serial)
foreach(name hdf5 hdf5_cpp matio)
  find_library(${name}_library ${name} PATH_SUFFIXES hdf5/serial)
endforeach()
wac_optional_part(MATLAB "matio and HDF5" hdf5_headers hdf5_library hdf5_cpp_library matio_library)
add_library(matio_and_hdf5 INTERFACE)
target_include_directories(matio_and_hdf5 SYSTEM INTERFACE ${hdf5_headers})
target_link_libraries(matio_and_hdf5 INTERFACE ${matio_library} ${hdf5_cpp_library} ${hdf5_library})

add_library(wac_matlab MODULE hdf5_file.cpp hdf5_rows.cpp
  matlab73_file.cpp matlab_file.cpp matlab_values.cpp)
target_link_libraries(wac_matlab PRIVATE wac_io matio_and_hdf5)
wac_unity(wac_matlab)
install(TARGETS wac_matlab LIBRARY DESTINATION lib)
