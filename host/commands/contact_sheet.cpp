#include "host/commands/contact_sheet.h"

#include <fmt/format.h>
extern "C" {
#include <b64/cencode.h>
}

#include <filesystem>
#include <map>

#include "host/core/error.h"
#include "host/io/html.h"
#include "host/photos/photos.h"

namespace wac {
namespace {

constexpr int kThumbnailSide = 160;

constexpr std::string_view kSheetHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Predicted classes</title>
<style>
body { font: 15px system-ui, sans-serif; margin: 2rem; color: #222 }
h2 { font-size: 1.1rem; margin: 1.6rem 0 .5rem } h2 small { font-weight: normal; color: #666 }
section { display: flex; flex-wrap: wrap; gap: 10px }
figure { margin: 0; width: 160px; font-size: 12px; overflow-wrap: anywhere }
img { display: block; width: 160px; height: 160px; border-radius: 4px; background: #eee }
figcaption span { display: block; color: #666 }
</style>
<h1>Predicted classes</h1>
)";

std::string base64(std::string_view bytes) {
  std::string text(2 * bytes.size() + 8, '\0');
  base64_encodestate state;
  base64_init_encodestate(&state);
  const int length = base64_encode_block(bytes.data(), bytes.size(), text.data(), &state);
  text.resize(length + base64_encode_blockend(&text[length], &state));
  std::erase(text, '\n');
  return text;
}

// A photo that has moved since it was embedded leaves a labelled gap.
std::string thumbnail_tag(const std::string& path) {
  try {
    return fmt::format(R"(<img alt="" src="data:image/jpeg;base64,{}">)",
                       base64(thumbnail_jpeg(path, kThumbnailSide)));
  } catch (const InputError& error) {
    return fmt::format(R"(<img alt="{}">)", html_escape(error.what()));
  }
}

}  // namespace

std::string contact_sheet(const std::vector<std::string>& paths,
                          const std::vector<std::string>& classes,
                          const std::vector<Prediction>& predictions, bool scores_are_probabilities,
                          Monitor& monitor) {
  const auto score_text = [&](float score) {
    return scores_are_probabilities ? fmt::format("{:.0f}%", 100 * score)
                                    : fmt::format("{:.2f}", score);
  };
  std::map<Index, std::vector<Prediction>> by_class;  // the unsure come last
  std::vector<std::string> captions(paths.size());
  for (const Prediction& p : predictions) {
    if (captions[p.image].empty()) {
      by_class[p.column.value_or(std::ssize(classes))].push_back(p);
      captions[p.image] =
          fmt::format("<b>{}</b> {}", score_text(p.score),
                      html_escape(std::filesystem::path(paths[p.image]).filename().string()));
    } else {
      captions[p.image] +=
          fmt::format("<span>{} {}</span>", score_text(p.score), html_escape(classes[*p.column]));
    }
  }

  std::string page(kSheetHead);
  Index done = 0;
  for (auto& [column, group] : by_class) {
    monitor.progress("Making the contact sheet", done, std::ssize(paths));
    done += std::ssize(group);
    std::ranges::stable_sort(group, std::greater(), &Prediction::score);
    std::vector<std::string> figures(group.size());
    parallel_for(std::ssize(group), [&, &group = group](Index i) {
      const std::string& path = paths[group[i].image];
      figures[i] = fmt::format("<figure title=\"{}\">{}<figcaption>{}</figcaption></figure>\n",
                               html_escape(path), thumbnail_tag(path), captions[group[i].image]);
    });
    page += fmt::format("<h2>{} <small>({})</small></h2>\n<section>\n{}</section>\n",
                        html_escape(column < std::ssize(classes) ? classes[column] : kUnsure),
                        group.size(), fmt::join(figures, ""));
  }
  return page + "</html>\n";
}

}  // namespace wac
