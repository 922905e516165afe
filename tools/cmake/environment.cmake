set(WAC_DEPS ${CMAKE_CURRENT_SOURCE_DIR}/.deps CACHE PATH "Where tools/setup installed its packages")

# Its list changes with each installation, which may bring a part that was left out.
if(EXISTS ${WAC_DEPS}/requested)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${WAC_DEPS}/requested)
endif()

# conda-forge's libraries need its compiler.
if(EXISTS ${WAC_DEPS}/conda-meta)
  set(CMAKE_C_COMPILER ${WAC_DEPS}/bin/gcc CACHE FILEPATH "")
  set(CMAKE_CXX_COMPILER ${WAC_DEPS}/bin/g++ CACHE FILEPATH "")
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER} CACHE FILEPATH "")
  list(PREPEND CMAKE_PREFIX_PATH ${WAC_DEPS})
endif()
