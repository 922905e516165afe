#include "host/commands/summary.h"

#include "host/io/csv_output.h"

namespace wac {

void Summary::add(const Scores& probabilities, const std::vector<Verdict>& verdicts) {
  census_.add(probabilities);
  for (const Verdict& verdict : verdicts) {
    if (verdict.is_other()) {
      ++named_(named_.size() - 1);
    } else if (!verdict.is_unsure) {
      ++named_(verdict.best().column);
    }
  }
}

std::string Summary::csv(const Vector& priors) const {
  const Matrix draws = census_.draw_counts(priors);
  std::string text = "class,count,low,high,named,basis\n";
  const auto add_row = [&](std::string_view name, const std::vector<Index>& columns,
                           std::string_view basis) {
    Vector counts = draws(Eigen::all, columns).rowwise().sum();
    std::ranges::sort(counts);
    const Index tail = counts.size() / 20;
    text += fmt::format("{},{:.1f},{},{},{},{}\n", csv_cell(name), counts.mean(), counts(tail),
                        counts(counts.size() - 1 - tail), named_(columns).sum(), basis);
  };
  const Index classes = std::ssize(legend_.classes);
  for (Index c = 0; c < classes; ++c) add_row(legend_.classes[c], {c}, legend_.bases[c]);
  add_row("other", {classes}, "other");

  std::vector<std::vector<Index>> members(legend_.groups.size());
  for (Index c = 0; c < std::ssize(legend_.group_of); ++c)
    members[legend_.group_of[c]].push_back(c);
  for (std::size_t g = 0; g < members.size(); ++g) add_row(legend_.groups[g], members[g], "group");
  return text;
}

}  // namespace wac
