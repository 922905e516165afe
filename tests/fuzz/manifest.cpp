#include "host/model/manifest.h"

#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  try {
    model_from(parse_shallow(bytes));
  } catch (const Json::exception&) {
    // load_model() reports these as damage.
  }
}
