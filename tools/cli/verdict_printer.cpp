#include "tools/cli/verdict_printer.h"

#include <fmt/compile.h>

#include <nlohmann/json.hpp>

#include "host/io/csv_output.h"
#include "tools/cli/output.h"

namespace wac::cli {

VerdictPrinter::VerdictPrinter(const Legend& legend, const ListedImages& images, Index top,
                               bool json)
    : legend_(legend), images_(images), top_(top), json_(json), nothing_(json ? "null" : "") {
  for (const std::string& name : legend.classes) names_.push_back(cell(name));
  names_.push_back(cell(kUnsure));
}

std::string VerdictPrinter::cell(std::string_view text) const {
  return json_ ? json_text(text) : csv_cell(text);
}

void VerdictPrinter::add(std::string& text, const Row& row, bool is_first) const {
  const auto out = std::back_inserter(text);
  const bool has_groups = !legend_.groups.empty();
  if (json_) {
    fmt::format_to(
        out,
        R"({}{{"image": {}, "class": {}, "score": {}, "other": {}, "basis": {}, "candidates": {}, "problem": {})",
        is_first ? "[" : ",\n ", row.image, row.name, row.score, row.other, row.basis,
        row.candidates, row.problem);
    if (has_groups)
      fmt::format_to(out, R"(, "group": {}, "group_score": {})", row.group, row.group_score);
    text += '}';
    return;
  }
  if (is_first)
    fmt::format_to(out, "image,class,score,other,basis,candidates,problem{}\n",
                   has_groups ? ",group,group_score" : "");
  fmt::format_to(out, FMT_COMPILE("{},{},{},{},{},{},{}"), row.image, row.name, row.score,
                 row.other, row.basis, row.candidates, row.problem);
  if (has_groups) fmt::format_to(out, ",{},{}", row.group, row.group_score);
  text += '\n';
}

void VerdictPrinter::print(const std::vector<Verdict>& verdicts) {
  constexpr Index kAtOnce = 512;
  std::vector<std::string> texts(divide_up(std::ssize(verdicts), kAtOnce));
  parallel_ranges(std::ssize(verdicts), kAtOnce, [&](Index first, Index count) {
    for (const Verdict& verdict : std::span(verdicts).subspan(first, count)) {
      Row row{images_.paths().empty() ? std::to_string(verdict.image)
                                      : cell(images_.paths()[verdict.image]),
              {},
              0,
              legend_.has_probabilities ? fmt::to_string(verdict.other) : nothing_,
              {},
              nothing_,
              nothing_};
      if (!legend_.groups.empty()) {
        row.group = cell(legend_.groups[verdict.group.column]);
        row.group_score = fmt::to_string(verdict.group.score);
      }
      if (verdict.is_unsure) {
        std::string list;
        for (const auto& [column, score] : verdict.candidates)
          list += fmt::format("{}{} ({:.2f})", list.empty() ? "" : "; ", legend_.classes[column],
                              score);
        row.candidates = cell(list);
      }
      for (Index k = 0; k < std::min(verdict.is_unsure ? 1 : top_, std::ssize(verdict.candidates));
           ++k) {
        const auto [column, score] = verdict.candidates[k];
        row.name = verdict.is_unsure ? names_.back() : names_[column];
        row.score = score;
        row.basis = cell(legend_.bases[column]);
        add(texts[first / kAtOnce], row, verdict.image == 0 && k == 0);
      }
    }
  });
  for (const std::string& text : texts) fmt::print("{}", text);
}

void VerdictPrinter::finish() {
  std::string text;
  for (const PhotoFile& file : images_.unreadable)
    add(text,
        {cell(file.path), names_.back(), 0, nothing_, nothing_, nothing_, cell(file.problem),
         nothing_, nothing_},
        false);
  fmt::print("{}{}", text, json_ ? "]\n" : "");
}

}  // namespace wac::cli
