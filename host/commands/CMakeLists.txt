find_package(ZLIB REQUIRED)

wac_library(commands wac_evaluation wac_export wac_photos ZLIB::ZLIB)
