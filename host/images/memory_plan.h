// Decides, before any work, how a job is to fit in memory.
#pragma once

#include <optional>
#include <string>

#include "host/device/context.h"
#include "host/images/image_map.h"
#include "host/images/layout.h"

namespace wac {

struct Budget {
  Index host_bytes;
  Index device_bytes;
  bool is_one_pool;      // the device is the host
  Index held_bytes = 0;  // of --memory, and not in the above

  // What is left beside some images: of --memory, which caps both, or else of what is free. All
  // ranks get the least of their figures, and so the same plan.
  static Budget find(const Context& context, const Images& images = {});
};

// Which of the heavy steps a method takes.
struct HeavySteps {
  bool transfer = false;
  bool qps = false;
  bool moments = false;
};

struct Job {
  Index images;
  Index input_cols;     // of all arrays together
  Index prepared_cols;  // the same after PCA
  Index seen_classes;
  Index all_classes;
  ImageKernel kernel;
  bool is_double;
  bool has_linear_qps;  // on the rows' inner products, not on the rows as a Gram matrix
  HeavySteps steps;
  std::optional<Index> landmarks;  // as asked for; 0 is all images
  int ranks = 1;
  // Of an editable method, which learns from moments and exemplars alone; otherwise 0.
  Index scatter_block = 0;

  Index usual_cols() const;  // of a mapped image, if memory allows
  // Roughly, the floating-point operations of one fit that a GPU could take over.
  double operations() const;
};

struct MemoryPlan {
  Index basis_size;
  Layout layout;
  std::string description;
};

// An InputError that says how much is needed if nothing fits.
MemoryPlan plan_training(const Job& job, const Budget& budget);

// The most images, up to job.images, that fit with everything cached and the basis not cut down.
Index images_that_fit_whole(Job job, const Budget& budget);

// For one pass over new images, with `outputs` numbers for each.
Layout plan_scoring(const ImageMap& map, Index outputs, const Budget& budget);

// An InputError that names `what` unless it fits.
void require_memory(const Budget& budget, double host_bytes, double device_bytes,
                    std::string_view what);

std::string describe_bytes(double bytes);

}  // namespace wac
