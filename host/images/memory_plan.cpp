#include "host/images/memory_plan.h"

#include "host/core/error.h"
#include "host/core/host_memory.h"
#include "host/core/memory_cap.h"
#include "host/images/fit_map.h"
#include "host/images/mapper.h"
#include "host/images/shots.h"
#include "host/solvers/qp.h"
#include "host/solvers/spectrum.h"

namespace wac {
namespace {

constexpr double kMebibyte = 1 << 20;
// The program's code and libraries, and OpenBLAS's packing buffers.
constexpr double kProgramBytes = 40 * kMebibyte;
constexpr double kCodeToCome = 12 * kMebibyte;  // of those, once the inputs are read
constexpr double kBytesPerThread = 6 * kMebibyte;
// Labels as names and as numbers, fingerprints, and lists of rows.
constexpr double kBytesPerImage = 136;
constexpr Index kUsualLandmarks[] = {2048, 1024};
// Beyond this, linear SVMs are faster in the primal than through a Gram matrix of all images.
constexpr Index kMostLinearQpImages = 24'000;
// Shares of all pairs: the least that sampling can work with, and what is seldom exceeded.
constexpr double kLeastPairShare = 0.012;
constexpr double kAmplePairShare = 0.25;

struct Bytes {
  double host;
  double device;
};

// What the device has left, or a negative number if either side is short.
double room_after(const Bytes& used, const Budget& budget) {
  const double host = used.host + kProgramBytes + thread_count() * kBytesPerThread;
  if (budget.is_one_pool) return budget.host_bytes - host - used.device;
  return host > budget.host_bytes ? budget.host_bytes - host : budget.device_bytes - used.device;
}

// A job's sizes for one choice of the basis. Doubles, so that absurd sizes cannot overflow.
class Footprint {
 public:
  Footprint(const Job& job, Index basis_size, const Budget& budget)
      : job_(job),
        real_(job.is_double ? 8 : 4),
        basis_(basis_size),
        cols_((job.kernel == ImageKernel::kNone ? job.prepared_cols : basis_) + 32),
        rows_(divide_up(job.images, job.ranks)) {
    const double tile = (budget.device_bytes + (budget.is_one_pool ? budget.held_bytes : 0)) /
                        24.0 / (real_ * (cols_ + job.seen_classes));
    const double most = budget.is_one_pool ? (is_reread() ? 16'384 : 4096) : 65'536;
    tile_rows_ = static_cast<Index>(std::clamp<double>(tile, kBlockImages, most)) / kBlockImages *
                 kBlockImages;
  }

  Index tile_rows() const { return tile_rows_; }
  bool is_reread() const { return job_.steps.transfer || (job_.steps.qps && basis_ < job_.images); }
  double row_bytes() const { return real_ * cols_; }
  double all_rows() const { return rows_ * row_bytes(); }
  double pair_bytes() const { return 2 + 2 * real_; }
  double pairs(double share) const {
    return is_reread() ? std::min(1.0, share + 2.0 / job_.seen_classes) * rows_ *
                             job_.seen_classes * pair_bytes()
                       : 0;
  }
  // Whether the cached rows double as the basis images' rows.
  bool shares_rows() const { return basis_ == job_.images && job_.ranks == 1; }

  // Everything but the cached rows and the pairs.
  Bytes fixed(bool is_cached) const {
    const double classes = job_.seen_classes;
    const double few = std::min<double>(kMappedAtOnce, job_.images);
    const double tile = std::min<double>(tile_rows_, rows_);
    const double exemplars =
        4.0 * job_.input_cols *
        std::min(job_.images, job_.seen_classes * exemplar_count(job_.seen_classes));
    Bytes bytes{job_.images * kBytesPerImage + 2 * exemplars + 8 * 4 * job_.all_classes * cols_,
                real_ * (few * (job_.input_cols + cols_) + (is_cached ? 0 : tile * cols_))};
    if (job_.kernel != ImageKernel::kNone && job_.kernel != ImageKernel::kPrecomputed) {
      bytes.device += real_ * basis_ * job_.prepared_cols;
    }
    double largest_step = 0;
    if (job_.prepared_cols != job_.input_cols) {
      const double sample = std::min(kPcaSample, job_.images);
      largest_step = 8 * (2 * sample * job_.input_cols +
                          5 * std::pow(std::min<double>(sample, job_.input_cols), 2));
    }
    if (is_reread()) {
      const double rank = image_basis_rank(job_.images, cols_, job_.seen_classes);
      bytes.device += real_ * rank * cols_;
      const double finding_basis = (16 + real_) * rank * cols_ + 24 * rank * rank + 12 * few * rank;
      const double solving = real_ * classes * ((kBasisVectors + 5) * cols_ + tile + 2 * rank) +
                             8 * classes * rows_ / kBlockImages;
      largest_step = std::max({largest_step, finding_basis, solving});
    }
    if (job_.steps.qps) {
      if (!is_cached || !shares_rows()) bytes.device += basis_ * row_bytes();
      if (job_.has_linear_qps) bytes.device += real_ * basis_ * basis_;
      bytes.host += 8 * job_.all_classes * basis_;
      largest_step =
          std::max(largest_step, 8 * real_ * std::min(kQpsAtOnce, job_.all_classes) * basis_);
    }
    if (job_.scatter_block > 0) return with_class_means(bytes, largest_step);
    bytes.host += 8 * 8 * job_.all_classes * classes;
    if (job_.steps.moments) {
      bytes.host += 8 * 5 * cols_ * cols_;
      largest_step = std::max(largest_step, (8 + real_) * cols_ * cols_);
    }
    bytes.device += largest_step;
    return bytes;
  }

 private:
  // The scatter twice and its factor, the class kernel and its factor, and the classes' means in
  // their many forms. The images have gone by then.
  Bytes with_class_means(Bytes reading, double fitting_map) const {
    const double classes = job_.seen_classes;
    const double scatter = cols_ * std::min<double>(job_.scatter_block, cols_);
    return {reading.host + 16 * scatter + 8 * classes * (3 * classes + 8 * cols_),
            std::max({fitting_map, real_ * tile_rows_ * cols_, real_ * scatter}) +
                (job_.kernel == ImageKernel::kNone ? 0 : reading.device)};
  }

  const Job& job_;
  double real_;
  double basis_;
  double cols_;
  double rows_;
  Index tile_rows_;
};

// The basis sizes to try, best first.
std::vector<Index> basis_choices(const Job& job) {
  if (job.kernel == ImageKernel::kNone && !job.steps.qps) return {0};
  if (job.landmarks)
    return {*job.landmarks == 0 ? job.images : std::min(*job.landmarks, job.images)};
  std::vector<Index> choices;
  if (!job.has_linear_qps || job.images <= kMostLinearQpImages) choices.push_back(job.images);
  for (const Index landmarks : kUsualLandmarks) {
    if (landmarks < job.images) choices.push_back(landmarks);
  }
  return choices;
}

double room_when_cached(const Footprint& footprint, const Budget& budget) {
  return room_after(footprint.fixed(true), budget) - footprint.all_rows();
}

std::string describe_plan(const Job& job, Index basis_size, const Layout& layout) {
  const Index rows = divide_up(job.images, job.ranks);
  const std::string basis = job.kernel == ImageKernel::kNone ? "the features themselves"
                            : basis_size == job.images       ? "the exact Gram matrix"
                                                       : fmt::format("{} landmarks", basis_size);
  if (layout.cached_rows >= rows) return basis + ", held in memory";
  if (layout.cached_rows < layout.tile_rows) return basis + ", streamed in tiles";
  return fmt::format("{}, {}% held in memory and the rest recomputed in tiles", basis,
                     100 * layout.cached_rows / rows);
}

[[noreturn]] void refuse(const Budget& budget, double shortfall, std::string_view what) {
  const double on_host = budget.host_bytes + budget.held_bytes;
  const double have = budget.is_one_pool ? on_host : std::min<double>(on_host, budget.device_bytes);
  throw InputError("{} needs at least {} of memory, but only {} is available", what,
                   describe_bytes(1.1 * (have + shortfall)), describe_bytes(std::max(have, 0.0)));
}

}  // namespace

Budget Budget::find(const Context& context, const Images& images) {
  constexpr double kShareOfFree = 0.85;
  const auto [cap, seed, held_bytes] = context.run;
  // In steps, so that a few pages more or less leave the plan as it is.
  const Index measured = round_up(capped_process_bytes(), 8 << 20) - kProgramBytes + kCodeToCome;
  const Index held = cap ? std::max(held_bytes + images.resident_bytes(), measured) : 0;
  const Index host =
      cap ? *cap - held
          : kShareOfFree * free_host_bytes() / context.ranks.count_on_machine() + kProgramBytes;
  const bool is_one_pool = context.backend.shares_host_memory();
  const DeviceDescription gpu = is_one_pool ? DeviceDescription() : context.backend.describe();

  enum : Index { kHost, kIsOnePool, kCard, kFreeOnCard, kFigures };
  Matrix all = Matrix::Zero(context.ranks.count(), kFigures);
  all.row(context.ranks.rank()) << host, is_one_pool, gpu.card, gpu.free_bytes;
  context.ranks.sum(std::span(all.data(), all.size()));
  const Index least_host = all.col(kHost).minCoeff();
  Budget budget{least_host, least_host, all.col(kIsOnePool).sum() > 0, cap ? *cap - least_host : 0};
  if (!budget.is_one_pool) budget.device_bytes = cap.value_or(Layout::kAll);
  for (const auto& rank : all.rowwise()) {
    if (rank(kIsOnePool) > 0) continue;
    const Index sharing = (all.col(kCard).array() == rank(kCard)).count();
    budget.device_bytes =
        std::min<Index>(budget.device_bytes, kShareOfFree * rank(kFreeOnCard) / sharing);
  }
  // Some ranks may have a GPU where others do not.
  if (budget.is_one_pool) budget.host_bytes = budget.device_bytes;
  return budget;
}

Index Job::usual_cols() const {
  return kernel == ImageKernel::kNone ? prepared_cols : basis_choices(*this).front();
}

double Job::operations() const {
  constexpr double kProductsInTransfer = 100;
  const double basis = basis_choices(*this).front();
  const double cols = usual_cols();
  const double moments = scatter_block > 0 ? scatter_block : steps.moments ? cols : 0;
  const double gram = kernel == ImageKernel::kPrecomputed ? 0 : basis * prepared_cols;
  const double products = steps.transfer ? kProductsInTransfer : 1;
  return 2.0 * images * (gram + products * cols * seen_classes + moments * cols);
}

MemoryPlan plan_training(const Job& job, const Budget& budget) {
  const std::vector<Index> choices = basis_choices(job);
  const auto plan = [&](Index basis_size, const Footprint& footprint, Index cached_rows,
                        double pair_room) {
    const Layout layout{footprint.tile_rows(), cached_rows,
                        static_cast<Index>(pair_room / footprint.pair_bytes())};
    return MemoryPlan{basis_size, layout, describe_plan(job, basis_size, layout)};
  };
  for (const Index basis_size : choices) {
    const Footprint footprint(job, basis_size, budget);
    const double room = room_when_cached(footprint, budget);
    // Rows that are read only once are not worth keeping.
    const bool is_worth_caching =
        footprint.is_reread() || (job.steps.qps && footprint.shares_rows());
    if (room >= footprint.pairs(kAmplePairShare)) {
      return plan(basis_size, footprint, is_worth_caching ? Layout::kAll : 0, room);
    }
  }

  const Footprint footprint(job, choices.back(), budget);
  const double room = room_after(footprint.fixed(false), budget);
  if (room < footprint.pairs(kLeastPairShare))
    refuse(budget, footprint.pairs(kLeastPairShare) - room, "training");
  const double pair_room =
      std::clamp(room / 2, footprint.pairs(kLeastPairShare), footprint.pairs(1));
  const Index cached_rows = footprint.is_reread() ? (room - pair_room) / footprint.row_bytes() : 0;
  return plan(choices.back(), footprint, cached_rows, pair_room);
}

Index images_that_fit_whole(Job job, const Budget& budget) {
  for (; job.images > 4 * job.seen_classes; job.images = job.images * 7 / 8) {
    const Footprint footprint(job, basis_choices(job).front(), budget);
    if (room_when_cached(footprint, budget) >= footprint.pairs(1)) break;
  }
  return job.images;
}

Layout plan_scoring(const ImageMap& map, Index outputs, const Budget& budget) {
  const double real = map.is_double ? 8 : 4;
  const double per_row =
      real * (2 * map.input_cols() + map.parts.size() * map.cols() + 4 * outputs);
  const double room = room_after({}, budget);
  if (room < kBlockImages * per_row) refuse(budget, kBlockImages * per_row - room, "scoring");
  const Index most = budget.is_one_pool ? kMappedAtOnce : 8 * kMappedAtOnce;
  return {.tile_rows = static_cast<Index>(std::min<double>(most, room / per_row)) / kBlockImages *
                       kBlockImages,
          .cached_rows = 0};
}

void require_memory(const Budget& budget, double host_bytes, double device_bytes,
                    std::string_view what) {
  if (const double room = room_after({host_bytes, device_bytes}, budget); room < 0)
    refuse(budget, -room, what);
}

std::string describe_bytes(double bytes) {
  return bytes < 1024 * kMebibyte ? fmt::format("{:.0f} MiB", std::ceil(bytes / kMebibyte))
                                  : fmt::format("{:.1f} GiB", bytes / (1024 * kMebibyte));
}

}  // namespace wac
