#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "host/images/memory_plan.h"
#include "host/images/moments.h"
#include "host/solvers/qp.h"
#include "host/solvers/spectrum.h"
#include "host/solvers/transfer_options.h"

namespace wac {

// Gets the scores of consecutive images from number `first`, on the device, and may change them.
using ScoreVisitor = std::function<void(Index first, View<float> scores)>;

using DeviceClassifiers = std::variant<Buffer<float>, Buffer<double>>;

// Mapped images on the device, with every heavy step that works on them. It hides the precision
// from the methods, computes nothing until it is needed, and keeps what several steps share.
class ImageSpace {
 public:
  enum class Role { kBasis, kOther };  // whether the images are exactly the map's basis

  // The context's ranks divide the images. Labels may be empty where no step needs them.
  static std::unique_ptr<ImageSpace> make(const Context& context, const ImageMap& map,
                                          Images images, Labels labels, const Layout& layout,
                                          Role role);
  // With only the map's basis, for writing classifiers and for spaces alongside it.
  static std::unique_ptr<ImageSpace> without_images(const Context& context, const ImageMap& map) {
    return make(context, map, {}, {}, {}, Role::kOther);
  }
  // As make(), under a map that it fits to these images.
  static std::unique_ptr<ImageSpace> fit(const Context& context, const Images& images,
                                         const Labels& labels, const ImageOptions& options,
                                         const MemoryPlan& plan);
  virtual ~ImageSpace() = default;

  // Other images under the same map, whole on each rank.
  virtual std::unique_ptr<ImageSpace> alongside(Images images, Labels labels,
                                                const Layout& layout) = 0;

  virtual Backend& backend() const = 0;
  virtual const ImageMap& map() const = 0;
  virtual const Images& images() const = 0;
  virtual const Labels& labels() const = 0;
  virtual Role role() const = 0;

  // They also serve any space alongside this one.
  virtual DeviceClassifiers upload(const Matrix& classifiers) = 0;

  // These cover this rank's images.
  virtual Matrix rows() = 0;
  virtual void score(const DeviceClassifiers& classifiers, const ScoreVisitor& visit) = 0;
  virtual void copy_rows(View<float> on_device) = 0;  // without their final 1
  Scores scores(const Matrix& classifiers);
  // A visitor that assembles the tiles in `all`.
  ScoreVisitor into(Scores& all) const;

  virtual Moments moments(Index classes, Index block) = 0;
  virtual TransferSolution transfer(const Spectrum& classes, const Matrix* targets,
                                    const Matrix* start, TransferOptions options) = 0;
  virtual TransferSolution structured_svm(const Matrix& class_gram,
                                          const TransferOptions& options) = 0;

  // The QPs of qp.h over the basis images. Classifiers go in and come out with a column per column
  // of the map. A kernel SVM needs the role kBasis, and so does a linear one.
  virtual QpSolutions kernel_svms(double cost, const QpOptions& options) = 0;
  virtual QpSolutions linear_svms(double cost, const QpOptions& options) = 0;
  virtual QpSolutions adjust_one_class(const Matrix& transferred,
                                       const OneClassAdjustment& adjustment,
                                       const QpOptions& options) = 0;
  // Of kernel classifiers, in the kernel's own space and without their bias.
  virtual Vector squared_lengths(const Matrix& classifiers) = 0;
  virtual QpSolutions adjust_hyperplanes(const Matrix& priors, const Matrix& transferred,
                                         const HyperplaneAdjustment& adjustment,
                                         const QpOptions& options) = 0;
};

}  // namespace wac
