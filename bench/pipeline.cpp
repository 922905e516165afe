#include <random>

#include "bench/native.h"
#include "host/images/image_space.h"
#include "host/io/atomic_file.h"
#include "host/io/npz.h"

namespace wac::bench {
namespace {

constexpr double kLambda1 = 1;
constexpr double kZeta = 0.1;

struct MadeUp {
  MatrixOf<float> features;
  Labels labels;
  Matrix class_kernel;  // all classes x seen classes
};

// As bench/data.py makes it, for machines that have no Python.
MadeUp make_up(const PipelineSize& size) {
  constexpr Index kLatent = 192;
  std::mt19937 random(0);
  std::normal_distribution<float> normal;
  const auto noise = [&](Index rows, Index cols) -> MatrixOf<float> {
    return MatrixOf<float>::NullaryExpr(rows, cols, [&] { return normal(random); });
  };
  const MatrixOf<float> means = 0.6F * noise(size.seen + size.unseen, kLatent);
  const Eigen::VectorXf spectrum =
      Eigen::VectorXf::LinSpaced(kLatent, 1, kLatent).cwiseSqrt().cwiseInverse().normalized();
  MadeUp data;
  for (Index i = 0; i < size.images; ++i) data.labels.push_back(i * size.seen / size.images);
  const MatrixOf<float> latent = means(data.labels, Eigen::all) + noise(size.images, kLatent);
  data.features = latent * MatrixOf<float>(spectrum.asDiagonal() * noise(kLatent, size.features));
  data.features =
      ((data.features + 0.4F * noise(size.images, size.features)).array() + 0.3F).max(0);
  const Matrix described =
      (means + noise(means.rows(), kLatent)).cast<double>().rowwise().normalized();
  data.class_kernel = ((described * described.topRows(size.seen).transpose()).array() - 1).exp();
  return data;
}

double product_rate(Backend& backend, Index rows, Index cols, Index depth, Transpose transpose_b) {
  const bool is_transposed = transpose_b == Transpose::kYes;
  const Buffer<float> a(backend, rows, depth, "a factor");
  const Buffer<float> b(backend, is_transposed ? cols : depth, is_transposed ? depth : cols,
                        "a factor");
  const Buffer<float> out(backend, rows, cols, "a product");
  for (const View<float> factor : {a.view(), b.view()})
    for_each(backend, factor, RandomSigns<float>{factor, 0});
  constexpr int kRepeats = 4;
  const auto multiply_and_wait = [&] {
    for (int i = 0; i < kRepeats; ++i)
      backend.algebra<float>().multiply({a, Transpose::kNo, b, transpose_b, out});
    backend.wait();
  };
  return 2.0 * kRepeats * rows * cols * depth / best_seconds(multiply_and_wait, 1);
}

}  // namespace

Json time_pipeline(const Context& context, const PipelineSize& size, const std::string& folder) {
  Backend& backend = context.backend;
  const MadeUp data = make_up(size);
  const double cap = 11.0 / size.images;
  write_npy(folder + "/features.npy", view_of(data.features));
  write_npy(folder + "/class_gram.npy",
            view_of<float>(data.class_kernel.topRows(size.seen).cast<float>()));
  write_npy(folder + "/new_classes.npy",
            view_of<float>(data.class_kernel.bottomRows(size.unseen).cast<float>()));
  write_file_atomically(folder + "/problem.json", Json{{"lambda1", kLambda1},
                                                       {"zeta", kZeta},
                                                       {"cap", cap},
                                                       {"runs", size.runs},
                                                       {"labels", data.labels}}
                                                      .dump());

  const Images images({Array::own(data.features, "made-up features")}, Images::Kind::kFeatures);
  const ImageMap map{
      .kernel = ImageKernel::kRbf, .parts = {{size.features, true}}, .basis = images};
  Json result{{"seconds", 1e30}};
  for (int run = 0; run < size.runs; ++run) {
    std::unique_ptr<ImageSpace> space;
    TransferSolution solution;
    const double solving = seconds_of([&] {
      space = ImageSpace::make(context, map, images, data.labels,
                               {.tile_rows = round_up(size.images, kBlockImages)},
                               ImageSpace::Role::kBasis);
      solution = space->transfer(decompose(backend, data.class_kernel.topRows(size.seen)), nullptr,
                                 nullptr, {.lambda1 = kLambda1});
    });
    const double adjusting = seconds_of([&] {
      space->adjust_one_class(data.class_kernel.bottomRows(size.unseen) * solution.psi,
                              {kZeta, cap}, {});
    });
    if (run == 0) result["first_run_seconds"] = solving + adjusting;
    if (solving + adjusting >= result["seconds"]) continue;
    result["seconds"] = solving + adjusting;
    result["answer"] = {{"objective", solution.summary.objective()},
                        {"steps", solution.summary.steps()},
                        {"parts", {{"gram_and_transfer", solving}, {"qps", adjusting}}}};
  }

  const Index side = std::min<Index>(size.images, 4096);
  const double ceiling = product_rate(backend, side, side, side, Transpose::kYes);
  result["device"] = backend.describe().name;
  result["gemm_gflops"] = ceiling / 1e9;
  result["share_of_gemm_rate"] = {
      {"scores",
       product_rate(backend, size.seen, size.images, size.images + 1, Transpose::kYes) / ceiling},
      {"gradient",
       product_rate(backend, size.seen, size.images + 1, size.images, Transpose::kNo) / ceiling}};
  return result;
}

}  // namespace wac::bench
