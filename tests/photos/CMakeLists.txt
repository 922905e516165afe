if(TARGET wac_photo_module)
  pkg_check_modules(vips_cpp REQUIRED IMPORTED_TARGET vips-cpp)
  wac_test(photos wac_photos PkgConfig::vips_cpp PkgConfig::sentencepiece)
endif()
