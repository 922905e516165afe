#include "host/images/shots.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cfloat>
#include <random>

#include "host/core/indices.h"
#include "host/core/parallel.h"
#include "host/core/vectorize.h"
#include "host/images/sampling.h"

namespace wac {
namespace {

constexpr Index kSketchSize = 64;
constexpr Index kHeldOutShots = 900;
// Of all photos together. A class is searched for copies only among its latest shots, so that the
// time stays linear; bursts arrive together, and classes in smaller jobs are searched whole.
constexpr Index kComparisons = 1 << 23;

using Sketch = Eigen::Matrix<float, 1, kSketchSize>;

// Folds a row onto a few numbers with random signs, which keeps distances but for some noise.
class Sketcher {
 public:
  Sketcher(Index cols, bool normalizes) : signs_(cols), normalizes_(normalizes) {
    std::ranges::generate(
        signs_, [random = std::mt19937()]() mutable { return random() % 2 == 0 ? 1.0F : -1.0F; });
  }

  template <class Row>
  Sketch operator()(const Row& row, double inverse_length) const {
    Sketch sketch = Sketch::Zero();
    for (Index first = 0; first < signs_.size(); first += kSketchSize) {
      const Index count = std::min(kSketchSize, signs_.size() - first);
      sketch.head(count) += row.segment(first, count)
                                .template cast<float>()
                                .cwiseProduct(signs_.segment(first, count));
    }
    return static_cast<float>(normalizes_ ? inverse_length : 1) * sketch;
  }

  // As good as random, but the same for a photo wherever it stands and however it is scaled.
  static float lot(const Sketch& sketch) {
    const float turns = 8 * sketch.sum() / std::max(sketch.norm(), 1e-30F);
    return std::isfinite(turns) ? turns - std::floor(turns) : 0;
  }

 private:
  Eigen::RowVectorXf signs_;
  bool normalizes_;
};

template <class Row>
double inverse_length_of(const Row& row) {
  const double quick = row.norm();
  const double length = std::isnormal(quick) ? quick : row.template cast<double>().stableNorm();
  return length > 0 ? 1 / length : 0;
}

// Calls visit(first, tile) on the first array's rows, in the precision of the options.
template <class Visit>
void read_in_tiles(const Images& images, const ImageOptions& options, Visit visit) {
  const auto read = [&]<class Real>(MatrixOf<Real> tile) {
    const Array& array = images.parts().front();
    const Index rows = divide_up(1 << 19, array.cols());
    for (Index first = 0; first < array.rows(); first += rows) {
      tile.resize(std::min(rows, array.rows() - first), array.cols());
      array.read(first, view_of(tile));
      visit(first, tile);
    }
  };
  options.is_double() ? read(Matrix()) : read(MatrixOf<float>());
}

template <class Row>
std::uint64_t fingerprint_of(const Row& row) {
  return XXH3_64bits(row.data(), row.size() * sizeof(*row.data()));
}

// Half the squared distance of a pair in one class. Unlike a variance, it is not raised by a few
// photos that do not belong.
double typical_spread(const Matrix& sketches, const Labels& labels, Index classes) {
  std::vector<std::vector<Index>> members(classes);
  for (Index i = 0; i < sketches.rows(); ++i) members[labels[i]].push_back(i);
  std::vector<double> halves{0};
  for (const std::vector<Index>& rows : members) {
    for (std::size_t i = 0, gap = rows.size() / 2; i < gap; ++i)
      halves.push_back((sketches.row(rows[i]) - sketches.row(rows[i + gap])).squaredNorm() / 2);
  }
  std::ranges::sort(halves);
  return halves[halves.size() * 3 / 5];
}

// Two photos of a class seldom come this close by chance: the fewer dimensions they vary in, the
// closer they must be.
double find_copy_radius(const Images& images, const Labels& labels, Index classes,
                        const ImageOptions& options, const Sketcher& sketcher) {
  const std::vector<Index> sample = sample_rows(labels, std::max<Index>(4096, 4 * classes), 0);
  Matrix sketches(std::ssize(sample), kSketchSize);
  read_in_tiles(images.select(sample), options, [&](Index first, const auto& tile) {
    for (Index i = 0; i < tile.rows(); ++i) {
      sketches.row(first + i) =
          sketcher(tile.row(i), inverse_length_of(tile.row(i))).template cast<double>();
    }
  });
  const double rounding = 1e-6 * sketches.squaredNorm() / sketches.rows();
  const double typical = typical_spread(sketches, pick(labels, sample), classes);
  Matrix sums = Matrix::Zero(classes, kSketchSize);
  Vector counts = Vector::Zero(classes);
  for (Index i = 0; i < sketches.rows(); ++i) {
    sums.row(labels[sample[i]]) += sketches.row(i);
    ++counts(labels[sample[i]]);
  }
  for (Index i = 0; i < sketches.rows(); ++i)
    sketches.row(i) -= sums.row(labels[sample[i]]) / counts(labels[sample[i]]);
  const Matrix covariance = sketches.transpose() * sketches /
                            std::max<double>(sketches.rows() - (counts.array() > 0).count(), 1);
  const double spread = covariance.trace();
  const double dimensions = spread * spread / std::max(covariance.squaredNorm(), 1e-300);
  return std::max(0.6 * std::min(spread, typical) * std::pow(1e-3, 2 / std::max(dimensions, 1.0)),
                  std::min(rounding, 0.05 * typical));
}

// A class's latest shots.
class RecentShots {
 public:
  // The leader of the shot that the photo joins, or starts.
  WAC_VECTORIZED Index place(const Sketch& sketch, Index row, float radius, Index capacity) {
    for (const auto& [leader, other] : shots_) {
      if ((other - sketch).squaredNorm() <= radius) return leader;
    }
    if (std::ssize(shots_) < capacity) shots_.emplace_back();
    shots_[started_++ % capacity] = {row, sketch};
    return row;
  }

 private:
  std::vector<std::pair<Index, Sketch>> shots_;
  Index started_ = 0;
};

}  // namespace

Index exemplar_count(Index classes) {
  return std::max<Index>(2, kHeldOutShots / std::max<Index>(classes, 1)) + kSpareExemplars;
}

Index held_out_count(Index shots, Index class_number, Index classes) {
  return std::min((shots + class_number % 4) / 4, exemplar_count(classes) - kSpareExemplars);
}

void ClassPhotos::add(const ClassPhotos& more, const ImageMap& map, Index classes) {
  if (more.count == 0) return;
  if (count == 0) *this = {.look = 0 * more.look, .exemplars = more.exemplars.topRows(0)};
  count += more.count;
  shots += more.shots;
  fingerprints.insert(fingerprints.end(), more.fingerprints.begin(), more.fingerprints.end());
  look += more.look;
  MatrixOf<float> all(exemplars.rows() + more.exemplars.rows(), exemplars.cols());
  all << exemplars, more.exemplars;
  const Sketcher sketcher(map.parts.front().input_cols, false);
  const Vector lots = Vector::NullaryExpr(
      all.rows(), [&](Index i) { return Sketcher::lot(sketcher(all.row(i), 1)); });
  exemplars = all(indices_of_largest(all.rows(), exemplar_count(classes), lots), Eigen::all);
}

Shots Shots::find(const Images& images, const Labels& labels, Index classes,
                  const ImageOptions& options, Monitor& monitor, double copy_radius) {
  const Index cols = images.parts().front().cols();
  const Sketcher sketcher(cols, options.normalizes());
  Shots shots{
      std::vector<Index>(labels.size()), std::vector<std::vector<Index>>(classes),
      std::vector(classes, ClassPhotos{.look = Vector::Zero(cols)}),
      copy_radius > 0 ? copy_radius : find_copy_radius(images, labels, classes, options, sketcher)};
  const Index capacity = std::max<Index>(8, kComparisons / images.rows());
  const double least_inverse_length =
      std::sqrt(images.rows() / (options.is_double() ? DBL_MAX : FLT_MAX));
  std::vector<RecentShots> recent(classes);
  std::vector<float> lots(labels.size());
  read_in_tiles(images, options, [&](Index first, const auto& tile) {
    monitor.progress("Looking for copies", first, images.rows());
    // Each thread takes its own classes, in the order of the rows.
    const int threads = thread_count();
    parallel_for(threads, [&](Index thread) {
      for (Index row = first; row < first + tile.rows(); ++row) {
        const Index c = labels[row];
        if (c % threads != thread) continue;
        const auto values = tile.row(row - first);
        const double inverse_length = inverse_length_of(values);
        if (!options.normalizes() && inverse_length > 0 && inverse_length < least_inverse_length) {
          throw InputError(
              "row {} of {} is so large that its products would overflow; scale the features down",
              row, images.parts().front().name());
        }
        const Sketch sketch = sketcher(values, inverse_length);
        ClassPhotos& photos = shots.classes[c];
        ++photos.count;
        photos.fingerprints.push_back(fingerprint_of(values));
        shots.leader[row] = recent[c].place(sketch, row, shots.copy_radius, capacity);
        if (shots.leader[row] != row) continue;
        ++photos.shots;
        photos.look += inverse_length * values.template cast<double>();
        shots.rows[c].push_back(row);
        lots[row] = Sketcher::lot(sketch);
      }
    });
  });

  const Index kept = exemplar_count(
      std::ranges::count_if(shots.rows, [](const auto& rows) { return !rows.empty(); }));
  parallel_for(classes, [&](Index c) {
    std::vector<Index>& rows = shots.rows[c];
    std::ranges::stable_sort(rows, std::greater(), [&](Index row) { return lots[row]; });
    shots.classes[c].exemplars =
        images.select({rows.begin(), rows.begin() + std::min(kept, std::ssize(rows))}).load();
  });
  return shots;
}

std::vector<Index> Shots::leaders() const {
  return indices_where(std::ssize(leader), [&](Index row) { return leader[row] == row; });
}

std::vector<std::uint64_t> fingerprints_of(const Images& images, const ImageOptions& options) {
  std::vector<std::uint64_t> fingerprints;
  read_in_tiles(images, options, [&](Index /*first*/, const auto& tile) {
    for (const auto& row : tile.rowwise()) fingerprints.push_back(fingerprint_of(row));
  });
  return fingerprints;
}

}  // namespace wac
