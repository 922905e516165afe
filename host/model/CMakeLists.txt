wac_library(model wac_methods nlohmann_json::nlohmann_json)
target_compile_definitions(wac_model PRIVATE WAC_INTERFACE_VERSION="${WAC_INTERFACE_VERSION}"
                           PUBLIC WAC_VERSION="${PROJECT_VERSION}")
