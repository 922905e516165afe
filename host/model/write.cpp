#include "host/model/write.h"

#include <filesystem>

#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/descriptions/class_texts.h"
#include "host/io/names.h"

namespace wac {
namespace {

void report_written(Monitor& monitor, const Model& model, Index first) {
  double largest_residual = 0;
  Index solved = 0;
  for (Index i = first; i < model.written_count(); ++i) {
    const std::string& name = model.classes[model.seen_count + i];
    if (model.written[i].is_unfamiliar) {
      monitor.warn(fmt::format(
          "the description of '{}' is too unlike any seen class's to trust its classifier", name));
    }
    const auto& qp = model.written[i].adjustment;
    if (!qp) continue;
    largest_residual = std::max(largest_residual, qp->kkt_residual);
    if (qp->status == QpStatus::kSolved) {
      ++solved;
    } else if (qp->status == QpStatus::kInfeasible) {
      monitor.warn(fmt::format(
          "'{}': min_correlation is infeasible, so its QP was solved without it", name));
    } else {
      monitor.warn(fmt::format("'{}': its QP did not converge ({}, KKT residual {:.2g})", name,
                               describe(qp->status), qp->kkt_residual));
    }
  }
  const std::string qps =
      model.written[first].adjustment
          ? fmt::format(" ({} QPs solved, largest KKT residual {:.2g})", solved, largest_residual)
          : "";
  monitor.note(
      fmt::format("Wrote classifiers for {} classes{}", model.written_count() - first, qps));
}

Descriptions embed_as_trained(const Model& model, const Descriptions& texts, std::string path,
                              Monitor& monitor) {
  const std::string trained_with(model.settings.text("word_vectors"));
  if (trained_with.empty() && !path.empty())
    throw InputError("the model was not trained with word vectors");
  if (trained_with.empty() || texts.kind != Descriptions::Kind::kTexts) return texts;
  if (path.empty()) path = trained_with;
  std::error_code error;
  if (static_cast<Index>(std::filesystem::file_size(path, error)) != model.word_vector_bytes) {
    throw InputError(
        "{} is {} the word vector file that the model was trained with; give that with "
        "--word-vectors",
        path, error ? "missing, and was" : "not");
  }
  return embed_words(texts, path, monitor);
}

}  // namespace

void add_classifiers(Lesson& lesson, Model& model, const std::vector<std::string>& names,
                     const EncodedClasses& classes) {
  if (names.empty()) return;
  const Settings& settings = model.settings;
  const ClassViews views = model.descriptions.views(classes.vectors);
  const Matrix classifiers =
      model.as_stored(model.method->write(lesson, settings, model.learnt, views));
  if (!classifiers.allFinite())
    throw Failure("a written classifier overflowed: scale the descriptions down");
  if (classifiers.cols() != model.classifiers.cols())
    throw InputError("the model is damaged: its classifiers have the wrong shape");
  const Matrix mixtures =
      lesson.class_kernel(settings).mixtures(views, settings.number("regression_ridge"));
  const std::vector<Explanation> explanations =
      explain(model.descriptions, classes.vectors, mixtures, model.classes);

  const Index first = model.written_count();
  model.classes.insert(model.classes.end(), names.begin(), names.end());
  model.classifiers.conservativeResize(std::ssize(model.classes), Eigen::NoChange);
  model.classifiers.bottomRows(classifiers.rows()) = classifiers;
  const std::vector<QpOutcome>& adjustments = lesson.diagnostics.adjustments;
  for (Index i = 0; i < classifiers.rows(); ++i) {
    model.written.push_back({explanations[i],
                             classes.familiarity(i) < model.descriptions.least_familiarity,
                             adjustments.empty() ? std::nullopt : std::optional(adjustments[i])});
  }
  report_written(lesson.place.monitor, model, first);
}

Index write_classifiers(const Context& context, Model& model, const Descriptions& classes,
                        const std::string& word_vectors) {
  Monitor& monitor = context.place.monitor;
  if (classes.names.empty())
    throw InputError("{} needs --class-names: the class of each row", classes.source);
  const NameIndex known(model.classes);
  const Index described = std::ssize(classes.names);
  const Descriptions wanted = sorted_by_name(classes.select(
      indices_where(described, [&](Index c) { return !known.find(classes.names[c]); })));
  const Index count = std::ssize(wanted.names);
  if (count < described)
    monitor.note(
        fmt::format("The model already has {} of the {} classes, and keeps those as they are",
                    described - count, described));
  if (count == 0) return 0;
  const EncodedClasses encoded = model.descriptions.encode(
      embed_as_trained(model, wanted, word_vectors, monitor), model.settings);

  const double basis = model.method->writes_with_qps ? model.images.basis.rows() : 0;
  const double real = model.images.is_double ? 8 : 4;
  const double gram_cols = model.images.cols() + (model.method->is_kernel_method() ? 0 : basis);
  require_memory(context.budget({}), 8.0 * 4 * count * gram_cols,
                 real * basis * (gram_cols + 8 * std::min(count, kQpsAtOnce)), "writing");
  const auto images =
      ImageSpace::make(context.place, model.images, {}, {}, {}, ImageSpace::Role::kOther);
  Lesson lesson{context.place, *images, model.descriptions.views(model.descriptions.seen)};
  add_classifiers(lesson, model, wanted.names, encoded);
  return count;
}

}  // namespace wac
