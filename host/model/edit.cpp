#include "host/model/edit.h"

#include <filesystem>
#include <set>

#include "host/io/names.h"
#include "host/methods/matching.h"
#include "host/model/cautions.h"
#include "host/model/derive.h"
#include "host/model/rehearse.h"

namespace wac {
namespace {

void require_editable(const Model& model, std::string_view change) {
  if (!model.method->is_editable()) {
    throw InputError(
        "{} needs all of the photos at once, so it cannot {}; train again, or use the method auto",
        model.method->name, change);
  }
  if (!model.has_records()) {
    throw InputError("this model is of format 1, which keeps too little to {}; retrain it first",
                     change);
  }
}

// Tuning and calibration cost more than all the rest, and a small change hardly moves them.
bool has_outgrown_rehearsal(const Model& model) {
  const auto has_changed = [](double now, double then) {
    return std::abs(now - then) >= 0.2 * then;
  };
  return has_changed(model.shots().sum(), model.rehearsed_shots) ||
         has_changed(model.seen_count(), model.rehearsed_classes);
}

bool is_matching_calibrated(const Model& model) {
  return model.options.descriptions.matches &&
         Matching::can_be_calibrated(model.shots(), model.options);
}

std::vector<const DescriptionKind*> kinds_of(const Model& model) {
  std::vector<const DescriptionKind*> kinds;
  std::ranges::transform(model.descriptions.kinds, std::back_inserter(kinds), &FittedKind::kind);
  return kinds;
}

// Changes the records, and in commit() derives no more from them than the changes call for.
class Edit {
 public:
  Edit(const Context& context, Model& model)
      : context_(context),
        monitor_(context.monitor),
        model_(model),
        was_calibrated_(is_matching_calibrated(model)) {}

  void describe(const std::vector<Descriptions>& files) {
    if (files.empty()) return;
    DescribedClasses given = DescribedClasses::join(files, model_.text_encoders);
    align_attributes(given);
    const NameIndex known(model_.names());
    std::vector<Index> changed;
    std::vector<std::string> replaced;
    for (Index i = 0; i < given.size(); ++i) {
      const Index c = known.find(given.names[i]).value_or(model_.size());
      const bool is_new = c == model_.size();
      if (is_new) add_class(given.names[i]);
      ClassRecord& record = model_.classes[c];
      const Description old = record.description;
      record.description.update(given.descriptions[i]);
      if (!is_new && record.description == old) continue;
      changed.push_back(c);
      if (!old.given().empty()) replaced.push_back(record.name);
    }

    source_ = given.source;
    prepare(changed);
    for (const Index c : changed) {
      const ClassRecord& record = model_.classes[c];
      if (record.is_seen() && !model_.has_records() && is_as_encoded(c)) continue;
      if (record.is_seen()) {
        require_editable(model_,
                         fmt::format("change the description of the seen class '{}'", record.name));
        have_seen_descriptions_changed_ = true;
      }
      described_.insert(record.name);
    }
    if (!replaced.empty()) monitor_.note("Replaced the description of " + quoted_list(replaced));
    if (const Index same = given.size() - std::ssize(described_); same > 0)
      monitor_.note(
          fmt::format("{} of the {} descriptions are as the model has them", same, given.size()));
  }

  // Each label's class, which may be new.
  std::vector<Index> find_classes(const LabelledImages& photos) {
    DescribedClasses classes{.source = "the model", .names = model_.names()};
    std::vector<Index> found = classes.find_or_add(photos.labels, photos.label_source);
    const std::vector<std::string> undescribed(classes.names.begin() + model_.size(),
                                               classes.names.end());
    for (const std::string& name : undescribed) add_class(name);
    if (model_.text_encoders.paired) {
      prepare(index_range(model_.size() - std::ssize(undescribed), std::ssize(undescribed)));
    } else if (!undescribed.empty() && !model_.descriptions.kinds.empty())
      monitor_.warn(fmt::format("there is no description of {}, which will rest on photos alone",
                                quoted_list(undescribed)));
    return found;
  }

  void add(const LabelledImages& photos) {
    photos.require_label_for_each();
    const Images all = model_.images.aligned(photos.images);
    const std::vector<Index> classes = find_classes(photos);
    const std::vector<Index> rows = rows_not_yet_added(all, classes);
    if (rows.empty()) return;

    const Images images = all.select(rows);
    Labels labels;
    for (const Index row : rows) labels.push_back(classes[row]);
    const Shots shots = Shots::find(images, labels, model_.size(), model_.options.images, monitor_,
                                    model_.copy_radius);
    model_.copy_radius = shots.copy_radius;
    const Index seen = std::ssize(indices_where(model_.size(), [&](Index c) {
      return model_.classes[c].is_seen() || shots.classes[c].count > 0;
    }));
    have_seen_descriptions_changed_ |= seen > model_.seen_count();
    for (Index c = 0; c < model_.size(); ++c)
      model_.classes[c].photos.add(shots.classes[c], model_.images, seen);

    const std::vector<Index> place = put_in_order();
    const std::vector<Index> leaders = shots.leaders();
    labels = pick(labels, leaders);
    for (std::int32_t& c : labels) c = place[c];
    const Budget budget = Budget::find(context_, images);
    require_memory(budget, 8.0 * model_.scatter.size(), 4.0 * model_.scatter.size(),
                   "adding photos");
    add_moments(model_, *ImageSpace::make(context_, model_.images, images.select(leaders), labels,
                                          plan_scoring(model_.images, 0, budget),
                                          ImageSpace::Role::kOther));
    have_photos_changed_ = true;
    monitor_.note(fmt::format("Added {} photos of {} classes", rows.size(),
                              std::set(labels.begin(), labels.end()).size()));
  }

  void remove(const std::vector<std::string>& names) {
    const std::vector<Index> found =
        NameIndex(model_.names()).require_all(names, "the model has no class");
    const std::set<Index> gone(found.begin(), found.end());
    const Index seen = model_.seen_count();
    const Index seen_gone = std::distance(gone.begin(), gone.lower_bound(seen));
    have_seen_descriptions_changed_ = seen_gone > 0;
    if (seen_gone > 0) require_editable(model_, "remove a seen class");
    if (seen - seen_gone < model_.least_seen_count())
      throw InputError("a model needs at least 2 classes with photos");
    if (model_.size() - std::ssize(gone) < 2) throw InputError("a model needs at least 2 classes");

    const std::vector<Index> kept =
        indices_where(model_.size(), [&](Index c) { return !gone.contains(c); });
    model_.classes = pick(model_.classes, kept);
    model_.classifiers = model_.classifiers(kept, Eigen::all).eval();
    monitor_.note(fmt::format("Removed {} classes", gone.size()));
  }

  void commit() {
    // A new class whose photos were all left out has nothing to rest on.
    std::erase_if(model_.classes, [&](const ClassRecord& record) {
      return added_.contains(record.name) && !record.is_seen() && record.description.empty();
    });
    std::vector<Index> written = places_of(described_);
    std::erase_if(written, [&](Index c) { return model_.classes[c].is_seen(); });

    if (have_photos_changed_ || have_seen_descriptions_changed_) {
      const auto kinds = kinds_of(model_);
      if (have_seen_descriptions_changed_)
        model_.descriptions =
            ClassEncoder::fit(described(model_.seen()), model_.options.descriptions);
      const bool is_stale = was_calibrated_ != is_matching_calibrated(model_) ||
                            kinds != kinds_of(model_) || has_outgrown_rehearsal(model_);
      derive_from_records(context_, model_, encode(model_.unseen()),
                          is_stale ? Rehearse::kYes : Rehearse::kNo);
    } else {
      if (!written.empty()) write_only(written);
      if (model_.options.descriptions.matches) model_.novelty = fit_novelty(model_);
    }
    review_descriptions(monitor_, model_, places_of(described_));
    warn_of_lookalike_names(monitor_, model_, places_of(added_));
    report_written(monitor_, model_, written);
  }

 private:
  void add_class(const std::string& name) {
    model_.classes.push_back({name});
    added_.insert(name);
  }

  void prepare(const std::vector<Index>& classes) {
    DescribedClasses some = described(classes);
    model_.descriptions.prepare(some, model_.options.descriptions, monitor_);
    for (Index i = 0; i < some.size(); ++i)
      model_.classes[classes[i]].description = std::move(some.descriptions[i]);
  }

  std::vector<Index> places_of(const std::set<std::string>& names) const {
    return indices_where(model_.size(),
                         [&](Index c) { return names.contains(model_.classes[c].name); });
  }

  DescribedClasses described(const std::vector<Index>& classes) const {
    DescribedClasses some = model_.described(classes);
    some.source = source_;
    return some;
  }

  EncodedClasses encode(const std::vector<Index>& classes) const {
    return model_.descriptions.encode(described(classes), model_.options.descriptions);
  }

  void align_attributes(DescribedClasses& given) {
    if (std::ranges::none_of(kinds_of(model_),
                             [](const auto* kind) { return kind->name == kAttributes; }) &&
        model_.attribute_headings.empty()) {
      model_.attribute_headings = given.columns;
    }
    const std::vector<Index> order =
        match_columns(model_.attribute_headings, given.columns, given.source);
    for (Description& description : given.descriptions) {
      const auto row = description.vectors.find(kAttributes);
      if (!order.empty() && row != description.vectors.end())
        row->second = pick(row->second, order);
    }
  }

  // Whether a seen class's description gives the vectors that the model has of it.
  bool is_as_encoded(Index c) const {
    const EncodedClasses encoded = encode({c});
    const SparseRows known = model_.descriptions.kinds.front().seen.row(c);
    return encoded.vectors.front().isApprox(known, 1e-6);
  }

  std::vector<Index> rows_not_yet_added(const Images& images, const std::vector<Index>& classes) {
    const std::vector<Index> owners = model_.owners_of(images);
    std::vector<Index> rows;
    std::set<std::string> relabelled;
    for (Index row = 0; row < images.rows(); ++row) {
      const Index c = owners[row];
      if (c < 0) rows.push_back(row);
      if (c >= 0 && c != classes[row]) relabelled.insert(model_.classes[c].name);
    }
    if (const Index known = images.rows() - std::ssize(rows); known > 0)
      monitor_.warn(fmt::format("the model already has {} of the {} photos, and leaves those out",
                                known, images.rows()));
    if (!relabelled.empty()) {
      monitor_.warn(fmt::format(
          "it has some of them as {}; to relabel photos, remove that class and add it again",
          quoted_list({relabelled.begin(), relabelled.end()})));
    }
    return rows;
  }

  // Returns where each class went.
  std::vector<Index> put_in_order() {
    std::vector<ClassRecord>& records = model_.classes;
    std::vector<Index> order = index_range(0, model_.size());
    const auto unseen = std::stable_partition(order.begin(), order.end(),
                                              [&](Index c) { return records[c].is_seen(); });
    std::ranges::sort(order.begin(), unseen, {},
                      [&](Index c) -> const std::string& { return records[c].name; });
    std::vector<Index> place(order.size());
    std::vector<ClassRecord> ordered;
    for (const Index c : order) {
      place[c] = std::ssize(ordered);
      ordered.push_back(std::move(records[c]));
    }
    records = std::move(ordered);
    return place;
  }

  void write_only(const std::vector<Index>& classes) {
    const EncodedClasses encoded = encode(classes);
    const Index count = std::ssize(classes);
    const double basis = model_.method->writes_with_qps ? model_.images.basis.rows() : 0;
    const double real = model_.images.is_double ? 8 : 4;
    const double gram_cols = model_.images.cols() + (model_.method->is_kernel_method() ? 0 : basis);
    require_memory(Budget::find(context_), 8.0 * 4 * count * gram_cols,
                   real * basis * (gram_cols + 8 * std::min(count, kQpsAtOnce)), "writing");
    const auto space = ImageSpace::without_images(context_, model_.images);
    TrainingSet set{context_, *space, model_.seen_views(), model_.shots()};
    write_classifiers(set, model_, classes, encoded);
  }

  const Context& context_;
  Monitor& monitor_;
  Model& model_;
  bool was_calibrated_;
  std::string source_ = "the model";
  std::set<std::string> added_;
  std::set<std::string> described_;  // anew
  bool have_photos_changed_ = false;
  bool have_seen_descriptions_changed_ = false;
};

}  // namespace

void write_classes(const Context& context, Model& model, const std::vector<Descriptions>& files) {
  Edit edit(context, model);
  edit.describe(files);
  edit.commit();
}

void check_adding(const Context& context, Model model, const LabelledImages& photos,
                  const std::vector<Descriptions>& files) {
  require_editable(model, "add photos");
  model.images.aligned(photos.images);
  const Context quiet = context.alone(null_monitor());
  Edit edit(quiet, model);
  edit.describe(files);
  edit.find_classes(photos);
}

void move_word_vectors(Model& model, const std::string& path) {
  std::string& own = model.options.descriptions.word_vectors;
  if (own.empty()) throw InputError("the model was not trained with word vectors");
  own = std::filesystem::absolute(path).string();
}

void add_photos(const Context& context, Model& model, const LabelledImages& photos,
                const std::vector<Descriptions>& files) {
  require_editable(model, "add photos");
  const Context chosen = context.for_work(2.0 * photos.images.rows() * model.scatter.size());
  Edit edit(chosen, model);
  edit.describe(files);
  edit.add(photos);
  edit.commit();
}

void remove_classes(const Context& context, Model& model, const std::vector<std::string>& names) {
  Edit edit(context, model);
  edit.remove(names);
  edit.commit();
}

}  // namespace wac
