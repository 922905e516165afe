// What models and embedding files remember of an encoder.
#include "host/photos/encoder.h"
#include "host/photos/text_encoder.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  allowing_refusal([&] { encoder_to_json(text_encoder_from_json(bytes, "input")); });
  const Encoder encoder = encoder_from_json(bytes, "input");
  encoder_identity(encoder);
  if (encoder.resizing) encoder.resizing->size_of(4000, 3000);
}
