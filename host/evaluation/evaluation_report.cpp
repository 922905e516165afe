#include "host/evaluation/evaluation_report.h"

#include <fmt/format.h>

#include "host/evaluation/chart.h"
#include "host/io/html.h"

namespace wac {
namespace {

constexpr std::string_view kReportHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Zero-shot evaluation</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #ddd; text-align: right; white-space: nowrap }
th:first-child, td:first-child, .name { text-align: left; white-space: normal }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 .8rem; font-size: 13px; color: #555 }
dt { font-weight: 600 } dd { margin: 0 }
figure { display: inline-block; vertical-align: top; margin: .5rem 1.5rem 1rem 0; max-width: 100% }
figcaption { font-weight: 600 } svg { font-size: 11px; fill: #444 }
polyline { fill: none; stroke-width: 1.6 } .grid { stroke: #e4e4e4 }
ul { list-style: none; margin: 0; padding: 0 0 0 3rem; font-size: 12px }
li i { display: inline-block; width: 14px; height: 3px; margin: 0 6px 3px 0 }
</style>
<h1>Zero-shot evaluation</h1>
)";

std::vector<MetricInfo> measured_metrics(const Evaluation& evaluation) {
  std::vector<MetricInfo> metrics;
  std::ranges::copy_if(kMetrics, std::back_inserter(metrics), [&](const MetricInfo& metric) {
    return std::ranges::any_of(evaluation.results,
                               [&](const MethodResult& r) { return !std::isnan(r.mean(metric)); });
  });
  return metrics;
}

std::string heading_of(const MetricInfo& metric) {
  return fmt::format("{}{}", metric.heading, metric.is_percentage ? " %" : "");
}

std::string protocol_line(const Evaluation& evaluation) {
  return fmt::format(
      "Protocol: {}.{}", evaluation.protocol,
      evaluation.results.front().runs.size() > 1 ? " ± is the standard deviation over folds." : "");
}

struct NamedResult {
  const Run* run;
  const UnseenClassResult* result;
  const std::string& name() const { return run->classes[result->column]; }
};

// The unseen classes of all folds, in an order that all methods share.
std::vector<NamedResult> unseen_classes(const MethodResult& method) {
  std::vector<NamedResult> classes;
  for (const Run& run : method.runs) {
    for (const UnseenClassResult& result : run.measurement.classes)
      classes.push_back({&run, &result});
  }
  return classes;
}

std::string summary_section(const Evaluation& evaluation) {
  const std::vector<MetricInfo> metrics = measured_metrics(evaluation);
  std::string html =
      fmt::format("<p>{}</p>\n<table><tr><th>Method", html_escape(protocol_line(evaluation)));
  for (const MetricInfo& metric : metrics) html += "<th>" + heading_of(metric);
  for (const MethodResult& result : evaluation.results) {
    html += "\n<tr><td>" + html_escape(result.label());
    for (const MetricInfo& metric : metrics) html += "<td>" + result.cell(metric);
  }
  html += "</table>\n<dl>";
  for (const MetricInfo& metric : metrics)
    html += fmt::format("<dt>{}<dd>{}", metric.heading, html_escape(metric.protocol));
  return html + "</dl>\n";
}

// The paper's Fig. 4, right.
Chart gain_chart(const Evaluation& evaluation) {
  const std::vector<NamedResult> own = unseen_classes(evaluation.results.front());
  Chart chart{"AUC gain over the other methods", "unseen classes, sorted for each method",
              "gain, % of the other's AUC"};
  for (auto other = evaluation.results.begin() + 1; other != evaluation.results.end(); ++other) {
    const std::vector<NamedResult> theirs = unseen_classes(*other);
    std::vector<double> gains;
    for (std::size_t c = 0; c < own.size(); ++c) {
      if (theirs[c].result->auc > 0)
        gains.push_back(100 * (own[c].result->auc / theirs[c].result->auc - 1));
    }
    std::ranges::sort(gains);
    const auto better = std::ranges::count_if(gains, [](double gain) { return gain > 0; });
    Series& series = chart.series.emplace_back(Series{
        fmt::format("over {}: ahead on {} of {} classes", other->label(), better, gains.size())});
    for (const double gain : gains) series.points.push_back({series.points.size() + 1.0, gain});
  }
  return chart;
}

// The paper's Fig. 4 and 5.
std::string auc_section(const Evaluation& evaluation) {
  std::vector<NamedResult> classes = unseen_classes(evaluation.results.front());
  std::erase_if(classes, [](const NamedResult& c) { return std::isnan(c.result->auc); });
  if (classes.empty()) return "";
  std::ranges::stable_sort(classes, std::greater(),
                           [](const NamedResult& c) { return c.result->auc; });
  Chart roc{"ROC curves of the best classes", "false positive rate", "true positive rate"};
  std::vector<Bar> bars;
  for (const NamedResult& c : classes) {
    if (roc.series.size() < 10)
      roc.series.push_back({fmt::format("{} ({:.3f})", c.name(), c.result->auc), c.result->roc});
    bars.push_back({c.name(), c.result->auc});
  }
  return line_chart(roc) + line_chart(gain_chart(evaluation)) +
         bar_chart("AUC of each unseen class; 0.5 is chance", bars, 0.5);
}

std::string confusion_section(const MethodResult& method) {
  std::multimap<double, std::string, std::greater<>> rows;
  for (const NamedResult& c : unseen_classes(method)) {
    for (const auto& [column, count] : c.result->taken_for) {
      rows.emplace(
          static_cast<double>(count) / c.result->images,
          fmt::format("<tr><td>{}<td class=\"name\">{}<td>{} of {}\n", html_escape(c.name()),
                      html_escape(c.run->classes[column]), count, c.result->images));
    }
  }
  if (rows.empty()) return "";
  std::string html =
      "<h3>Commonest confusions among the unseen classes</h3>\n<table><tr><th>Class<th "
      "class=\"name\">Taken for<th>Images\n";
  for (int shown = 0; const auto& row : rows) {
    if (shown++ < 15) html += row.second;
  }
  return html + "</table>\n";
}

std::string all_methods_section(const Evaluation& evaluation) {
  Chart tradeoff{"Seen against unseen accuracy, first fold", "unseen accuracy among all classes",
                 "seen accuracy among all classes"};
  Chart convergence{"Convergence of the transfer solver, first fold", "L-BFGS step",
                    "log10 (F / final F - 1)"};
  for (const MethodResult& result : evaluation.results) {
    const Run& run = result.runs.front();
    tradeoff.series.push_back({result.label(), run.measurement.seen_against_unseen});
    for (const auto& [name, summary] : run.transfers) {
      std::vector<Point> points;
      for (Index step = 0; step < summary.steps(); ++step) {
        const double excess = summary.objectives[step] / summary.objective() - 1;
        if (excess > 0) points.push_back({static_cast<double>(step), std::log10(excess)});
      }
      convergence.series.push_back(
          {fmt::format("{}, {}: {}", result.label(), name, describe(summary.reason)),
           thinned(points)});
    }
  }
  const std::string charts = line_chart(tradeoff) + line_chart(convergence);
  return charts.empty() ? "" : "<h2>All methods</h2>\n" + charts;
}

}  // namespace

std::string evaluation_table(const Evaluation& evaluation) {
  const std::vector<MetricInfo> metrics = measured_metrics(evaluation);
  std::size_t name_width = 6;
  for (const MethodResult& result : evaluation.results)
    name_width = std::max(name_width, result.label().size());
  const int width = evaluation.results.front().runs.size() > 1 ? 15 : 8;
  const auto line = [&](const std::string& name, auto cell_of) {
    std::string text = fmt::format("{:<{}}", name, name_width);
    for (const MetricInfo& metric : metrics)
      text += fmt::format("{:>{}}", cell_of(metric),
                          std::max<int>(width, heading_of(metric).size() + 2));
    return text + "\n";
  };
  std::string text = line("Method", heading_of);
  for (const MethodResult& result : evaluation.results)
    text += line(result.label(), [&](const MetricInfo& metric) { return result.cell(metric); });
  text += "\n" + protocol_line(evaluation) + "\n";
  for (const MetricInfo& metric : metrics)
    text += fmt::format("  {:10} {}\n", metric.heading, metric.protocol);
  return text;
}

std::string evaluation_page(const Evaluation& evaluation) {
  const MethodResult& first = evaluation.results.front();
  return fmt::format("{}{}<h2>{} in detail</h2>\n{}{}{}</html>\n", kReportHead,
                     summary_section(evaluation), html_escape(first.label()),
                     auc_section(evaluation), confusion_section(first),
                     all_methods_section(evaluation));
}

}  // namespace wac
