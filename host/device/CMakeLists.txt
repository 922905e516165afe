add_subdirectory(cpu)
wac_library(device wac_cpu wac_io)
target_compile_definitions(wac_device PRIVATE WAC_INTERFACE_VERSION="${WAC_INTERFACE_VERSION}")
