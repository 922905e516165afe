find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wac ${sources})
target_link_libraries(wac PRIVATE wac_commands wac_conformance CLI11::CLI11)
target_compile_options(wac PRIVATE -O1)
wac_unity(wac)
add_dependencies(wac wac_matlab)
install(TARGETS wac RUNTIME DESTINATION bin)
