# The tests write their own compressed, MATLAB and HDF5 files.
pkg_check_modules(fixture_libraries REQUIRED IMPORTED_TARGET libzip zlib)

wac_test(io wac_io matio_and_hdf5 PkgConfig::fixture_libraries)
add_dependencies(io_test wac_matlab)
