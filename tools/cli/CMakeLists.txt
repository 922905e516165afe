find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wac ${sources})
target_link_libraries(wac PRIVATE wac_commands wac_conformance CLI11::CLI11)
target_compile_options(wac PRIVATE -O1)
target_link_options(wac PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)  # see allocation.cpp
wac_unity(wac)
if(TARGET wac_matlab)
  add_dependencies(wac wac_matlab)
endif()
install(TARGETS wac RUNTIME DESTINATION bin)

# `wac get-encoder` runs this part of the Python package.
set(encoders ${PROJECT_SOURCE_DIR}/tools/python/wac/_encoders)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python)
file(CREATE_LINK ${encoders} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python/wac_encoders SYMBOLIC)
install(DIRECTORY ${encoders}/ DESTINATION lib/python/wac_encoders PATTERN __pycache__ EXCLUDE)
