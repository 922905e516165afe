#include "host/methods/tune.h"

#include "host/images/sampling.h"
#include "host/methods/roc.h"

namespace wac {
namespace {

using Goal = TuningOptions::Goal;

// In nats. A smaller gain in log-loss is more often noise than not.
constexpr double kGainToLeaveUsual = 0.02;

// Every combination, the last key varying fastest. Neighbours differ by one step in one key, so
// that each makes a good warm start for the next.
std::vector<Settings> combinations(const Grid& grid) {
  std::vector<Settings> all(1);
  for (auto [key, values] : grid) {
    std::vector<Settings> longer;
    for (const Settings& start : all) {
      for (const double value : values) longer.emplace_back(start).set(key, fmt::to_string(value));
      std::ranges::reverse(values);
    }
    all = std::move(longer);
  }
  return all;
}

// Summed over the classes.
double reciprocal_rank(const FoldScores& fold) {
  std::vector<Index> sizes(fold.scores.cols());
  for (const std::int32_t c : fold.labels) ++sizes[c];
  double total = 0;
  for (Index i = 0; i < fold.scores.rows(); ++i) {
    const std::int32_t c = fold.labels[i];
    const Index beaten = (fold.scores.row(i).array() < fold.scores(i, c)).count();
    total += 1.0 / ((fold.scores.cols() - beaten) * sizes[c]);
  }
  return total;
}

double summed_auc(const FoldScores& fold) {
  double total = 0;
  for (Index c = 0; c < fold.negatives.cols(); ++c) {
    const Eigen::VectorXf own = fold.scores(images_of({c}, fold.labels).rows, c);
    RocCounter counter({own.begin(), own.end()});
    for (const float score : fold.negatives.col(c)) counter.add_negative(score);
    total += counter.area();
  }
  return total;
}

// Higher is better, and the second breaks ties. Those of several rounds add up.
std::array<double, 2> merit_of(const std::vector<FoldScores>& folds, Goal goal) {
  std::array<double, 2> merit{};
  if (goal == Goal::kLogLoss) merit[0] = -least_log_loss({folds.begin(), folds.end()});
  for (const FoldScores& fold : folds) {
    merit[0] += summed_auc(fold);
    merit[1] += reciprocal_rank(fold);
  }
  return merit;
}

Settings best_of(const Context& context, Rehearsal& rehearsal, const Options& options,
                 const Grid& grid) {
  const std::vector<Settings> candidates = combinations(grid);
  std::vector<std::array<double, 2>> merits(candidates.size());
  Index done = 0;
  const auto state = [&](Archive& archive) {
    archive.value(done);
    archive.values(merits);
  };
  const std::string name = "Tuning " + grid.front().first;
  context.checkpoint.restore(name, state);
  while (done < rehearsal.rounds()) {
    const Index round = done + context.ranks.rank();
    std::vector<double> found(2 * candidates.size());
    for (std::size_t i = 0; round < rehearsal.rounds() && i < candidates.size(); ++i) {
      context.monitor.progress("Tuning", done + 1.0 * i / candidates.size(), rehearsal.rounds());
      const Options candidate = options.with(candidates[i]);
      if (candidate.descriptions != options.descriptions)
        throw Failure("{} changes the descriptions' vectors, so it cannot be tuned", name);
      std::ranges::copy(merit_of(rehearsal.try_round(round, candidate), options.tuning.goal),
                        &found[2 * i]);
    }
    context.ranks.sum(found);
    for (std::size_t i = 0; i < found.size(); ++i) merits[i / 2][i % 2] += found[i];
    done += context.ranks.count();
    context.checkpoint.offer(name, state);
  }

  const Settings usual = options.settings();
  for (std::size_t i = 0; i < candidates.size() && options.tuning.goal == Goal::kLogLoss; ++i) {
    if (usual.with(candidates[i]).values() == usual.values())
      merits[i][0] += kGainToLeaveUsual * rehearsal.rounds();
  }
  return candidates[std::ranges::max_element(merits) - merits.begin()];
}

}  // namespace

std::vector<Grid> search_plan(const Method& method, const Options& options, const Settings& fixed,
                              const ClassViews& seen) {
  std::vector<Grid> plan;
  bool has_main_kind = false;
  for (const ClassViews::ByKind& view : seen.kinds) {
    if (view.kind->form != DescriptionKind::Form::kAside && std::exchange(has_main_kind, true))
      plan.push_back({{std::string(view.kind->weight_key), {0.1, 0.3, 1, 3, 10}}});
  }
  plan.emplace_back();
  for (const auto& axis : method.grid) {
    if (method.tunes_one_key_at_a_time) plan.emplace_back();
    plan.back().push_back(axis);
  }

  const auto is_idle = [&](const auto& axis) {
    const std::string& key = axis.first;
    const auto is_weighed = [&](const DescriptionKind& kind) { return kind.weight_key == key; };
    return fixed.values().contains(key) ||
           (key == "one_class_share" && options.adjustment.one_class_cap) ||
           (std::ranges::any_of(all_description_kinds(), is_weighed) &&
            std::ranges::none_of(seen.kinds, [&](const auto& v) { return is_weighed(*v.kind); }));
  };
  for (Grid& grid : plan) std::erase_if(grid, is_idle);
  std::erase(plan, Grid());
  return plan;
}

Settings tune(const Context& context, Rehearsal& rehearsal, const Options& options,
              const std::vector<Grid>& plan) {
  Settings chosen;
  if (rehearsal.rounds() == 0) return chosen;
  for (const Grid& grid : plan)
    chosen = chosen.with(best_of(context, rehearsal, options.with(chosen), grid));
  return chosen;
}

}  // namespace wac
