#pragma once

#include <optional>

#include "host/calibration/calibration.h"
#include "host/calibration/novelty.h"
#include "host/calibration/priors.h"
#include "host/device/operations.h"

namespace wac {

// What some photos say, on the device and as WeighImages leaves it.
struct Evidence {
  View<float> classes;
  View<float> origins;
};

struct EvidenceBuffers {
  Buffer<float> classes;
  Buffer<float> origins;

  EvidenceBuffers() = default;
  EvidenceBuffers(Backend& backend, Index images, Index columns)
      : classes(backend, images, columns, "the evidence for classes", Rows::kPacked),
        origins(backend, images, kOriginColumns, "the evidence for origins", Rows::kPacked) {}

  Evidence rows(Index first, Index count) const {
    return {classes.row_range(first, count), origins.row_range(first, count)};
  }
};

// Takes raw scores to probabilities among some candidates, on a device. With no calibration it
// leaves them raw.
class Posterior {
 public:
  Posterior(Backend& backend, const Candidates& candidates,
            const std::optional<Calibration>& calibration, const Vector& shots,
            const Novelty& novelty);

  bool is_raw() const { return terms_.rows == 0; }
  Index columns() const { return weigher_.asked; }

  // `out` has a column per class of the model, and the candidates come first in it.
  void weigh(In<float> scores, In<float> cosines, Evidence out) const;
  // From a batch, in place of the candidates' own.
  void estimate_shares(In<float> origins);
  void apply_shares(View<float> origins, bool is_closed) const;
  Shares shares() const;

 private:
  Backend& backend_;
  Buffer<Index> order_;
  Buffer<float> terms_;
  Buffer<float> shares_;
  WeighImages weigher_;
};

}  // namespace wac
