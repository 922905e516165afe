#include "host/evaluation/evaluation_json.h"

#include <nlohmann/json.hpp>

namespace wac {
namespace {

using Json = nlohmann::ordered_json;

Json run_json(const Run& run) {
  Json json;
  for (const MetricInfo& metric : kMetrics)
    json[metric.key] = run.measurement.metrics.*metric.value;
  json["training_seconds"] = run.training_seconds;
  json["tuned"] = run.tuned.values();
  json["converged"] = std::ranges::all_of(
      run.transfers, [](const auto& solve) { return solve.summary.converged(); });
  for (const UnseenClassResult& own : run.measurement.classes) {
    json["classes"][run.classes[own.column]] = {{"images", own.images},
                                                {"accuracy", own.accuracy},
                                                {"auc", own.auc},
                                                {"raw_auc", own.raw_auc}};
  }
  return json;
}

}  // namespace

Json evaluation_json(const Evaluation& evaluation) {
  Json json{{"protocol", evaluation.protocol}};
  for (const MetricInfo& metric : kMetrics) json["metrics"][metric.key] = metric.protocol;
  for (const MethodResult& result : evaluation.results) {
    Json entry{{"method", result.method}, {"transductive", result.is_transductive}};
    for (const MetricInfo& metric : kMetrics) {
      entry["mean"][metric.key] = result.mean(metric);
      entry["spread"][metric.key] = result.spread(metric);
    }
    for (const Run& run : result.runs) entry["folds"].push_back(run_json(run));
    json["results"].push_back(entry);
  }
  return json;
}

}  // namespace wac
