# Adds each folder below `parent` that has a CMakeLists.txt, but for those named after it.
function(wac_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    if(NOT name IN_LIST ARGN)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

# Compiles a target as one file. Most of the time goes on Eigen's templates, which its files share.
function(wac_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WAC_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# wac_library(name libraries...): the current folder's sources as the static library wac_<name>.
function(wac_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(wac_${name} STATIC ${sources})
  target_link_libraries(wac_${name} PUBLIC wac_flags ${ARGN})
  wac_unity(wac_${name})
endfunction()

# wac_optional_part(NAME needs variables...): declares the option WAC_<NAME>, and leaves the calling
# file unless that and all the variables are true.
macro(wac_optional_part name needs)
  option(WAC_${name} "Build this part if it finds ${needs}" ON)
  foreach(condition WAC_${name} ${ARGN})
    if(NOT ${condition})
      message(STATUS "Leaving out the part that needs ${needs} and WAC_${name}=ON")
      return()
    endif()
  endforeach()
endmacro()

# wac_test(name libraries...): the current folder's sources as the test program <name>_test.
function(wac_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE GTest::gmock_main rapidcheck ${ARGN})
  target_compile_options(${name}_test PRIVATE -O1)
  wac_unity(${name}_test)
  target_compile_definitions(${name}_test PRIVATE WAC_SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()
