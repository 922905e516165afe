#include "host/photos/preprocessor_config.h"

#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  Encoder encoder;
  read_preprocessing(ConfigFile(as_file("preprocessor_config.json", bytes)), encoder);
}
