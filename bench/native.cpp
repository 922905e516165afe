// wac_bench: the cases that bench/run and the GPU bundle cannot reach from Python.
#include "bench/native.h"

#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>

#include "host/core/indices.h"
#include "host/device/runtime.h"
#include "host/model/model_file.h"
#include "host/model/predict.h"
#include "host/model/resident_model.h"
#include "host/model/train.h"

namespace wac::bench {
namespace {

// An article per line. The answer is the number of weights.
Json time_tfidf(const std::string& path) {
  std::vector<std::string> articles;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) articles.push_back(line);
  const std::vector<std::string_view> texts(articles.begin(), articles.end());
  Index weights = 0;
  const double seconds = best_seconds([&] {
    const Corpus corpus = tokenize(texts, Stemming::kSnowball);
    weights = weigh_terms(corpus, fit_vocabulary(corpus), TermWeight::kSublinear).nonZeros();
  });
  return {{"seconds", seconds}, {"answer", weights}};
}

// What Python's decision_function calls. The answer is the first images' best classes.
Json time_scoring(const RuntimeOptions& options, const std::string& model_path,
                  const std::string& features) {
  ResidentModel model(load_model(model_path), null_monitor());
  const Array file = open_array(features, "features", Layout::kAll);
  MatrixOf<float> values(file.rows(), file.cols());
  file.read(0, view_of(values));
  const Images images({Array::own(std::move(values), features)}, Images::Kind::kFeatures);
  Scores scores;
  const double seconds = best_seconds(
      [&] {
        scores = model.predict(options, images.rows(), false, [&](Predictor& predictor) {
          return predictor
              .answer(images, {.among = classes_among(model.model(), "all"), .is_closed = true})
              .scores;
        });
      },
      8);
  std::vector<Index> best(std::min<Index>(200, scores.rows()));
  for (Index i = 0; i < std::ssize(best); ++i) scores.row(i).maxCoeff(&best[i]);
  return {{"seconds", seconds}, {"answer", best}};
}

}  // namespace
}  // namespace wac::bench

int main(int count, char** arguments) {
  using namespace wac;
  CLI::App app("Benchmarks of C++ calls; see bench/run", "wac_bench");
  app.require_subcommand(1)->fallthrough();
  RuntimeOptions resources;
  app.add_option("--device", resources.device);
  app.add_option("--threads", resources.threads);
  std::string path;
  std::string features;

  CLI::App* tfidf = app.add_subcommand("tfidf");
  tfidf->add_option("articles", path)->required();
  CLI::App* score = app.add_subcommand("score");
  score->add_option("model", path)->required();
  score->add_option("features", features)->required();
  CLI::App* upload = app.add_subcommand("upload");
  upload->add_option("features", features)->required();
  const auto add_sized = [&](const char* name, bench::PipelineSize& size) {
    CLI::App* command = app.add_subcommand(name);
    command->add_option("folder", path)->required()->check(CLI::ExistingDirectory);
    command->add_option("--images", size.images);
    command->add_option("--features", size.features);
    command->add_option("--seen", size.seen);
    command->add_option("--unseen", size.unseen);
    return command;
  };
  bench::PipelineSize cub;
  add_sized("pipeline", cub)->add_option("--runs", cub.runs);
  bench::PipelineSize large{1'000'000, 512, 1000, 250};
  CLI::App* make_up = add_sized("make-up", large);
  double gamma = 1;
  TransferOptions options;
  CLI::App* transfer = app.add_subcommand("transfer");
  transfer->add_option("folder", path)->required()->check(CLI::ExistingDirectory);
  transfer->add_option("--gamma", gamma);
  transfer->add_option("--lambda1", options.lambda1);
  transfer->add_option("--positive-weight", options.positive_weight);
  CLI11_PARSE(app, count, arguments);

  try {
    std::optional<Runtime> runtime;
    const double start = bench::seconds_of([&] { runtime.emplace(resources, null_monitor()); });
    const Context& context = runtime->context();
    bench::Json result =
        *tfidf      ? bench::time_tfidf(path)
        : *score    ? bench::time_scoring(resources, path, features)
        : *upload   ? bench::time_upload(context.backend, features)
        : *transfer ? bench::time_transfer(context.for_work(HUGE_VAL), path, gamma, options)
        : *make_up  ? bench::make_up_files(large, path)
                    : bench::time_pipeline(context.for_work(HUGE_VAL), cub, path);
    if (*upload) result["start_seconds"] = start;
    std::cout << result << '\n';
  } catch (const std::exception& error) {
    std::cerr << "wac_bench: " << error.what() << '\n';
    return 1;
  }
}
