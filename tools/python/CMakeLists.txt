if(NOT WAC_PYTHON)
  return()
endif()
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
# With nanobind's backend in a package of its own, one wheel serves every Python from 3.11.
nanobind_add_module(wac_python NB_SUPPRESS_WARNINGS NOMINSIZE
  BACKEND_MODULE nanobind_backend STABLE_ABI_VERSION 3.11 ${sources})
target_link_libraries(wac_python PRIVATE wac_commands)
if(TARGET wac_matlab)
  add_dependencies(wac_python wac_matlab)
endif()
wac_unity(wac_python)

# With PYTHONPATH=build/python, the package works from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/wac)
set_target_properties(wac_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/lib")
file(MAKE_DIRECTORY ${package})
file(GLOB members CONFIGURE_DEPENDS wac/*.py wac/*.pyi wac/_encoders)
foreach(member ${members} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  cmake_path(GET member FILENAME name)
  file(CREATE_LINK ${member} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS wac_python LIBRARY DESTINATION .)
  install(FILES wac_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
endif()
