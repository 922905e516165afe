#include "host/commands/contact_sheet.h"

#include <fmt/format.h>
extern "C" {
#include <b64/cencode.h>
}

#include <filesystem>
#include <map>

#include "host/core/error.h"
#include "host/io/atomic_file.h"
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
figcaption span { display: block; color: #666; white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
.doubt b { color: #b3261e }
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

// Relative, so that the page can move together with the photos.
std::string link_to(const std::string& photo, const std::filesystem::path& folder) {
  std::string link;
  for (const unsigned char byte : std::filesystem::proximate(photo, folder).string()) {
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/.-_").find(byte) != std::string::npos;
    link += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return link;
}

std::string figure_of(const Verdict& verdict, const std::string& photo, const Legend& legend,
                      const std::filesystem::path& folder) {
  const auto score_text = [&](float score) {
    return legend.has_probabilities ? fmt::format("{:.0f}%", 100 * score)
                                    : fmt::format("{:.2f}", score);
  };
  std::string caption = fmt::format(
      "<b>{}</b> {}", score_text(verdict.is_other() ? verdict.other : verdict.best().score),
      html_escape(std::filesystem::path(photo).filename().string()));
  // Under a class's heading, its name goes without saying.
  for (const auto& [column, score] :
       std::span(verdict.candidates).subspan(verdict.is_unsure || verdict.is_other() ? 0 : 1))
    caption +=
        fmt::format("<span>{} {}</span>", score_text(score), html_escape(legend.classes[column]));
  const bool is_doubtful = legend.has_probabilities && verdict.best().score < 0.5F;
  return fmt::format(
      "<figure{} title=\"{}\"><a href=\"{}\">{}</a><figcaption>{}</figcaption></figure>\n",
      is_doubtful ? " class=\"doubt\"" : "", html_escape(photo), link_to(photo, folder),
      thumbnail_tag(photo), caption);
}

struct Section {
  std::string heading;
  std::string_view basis;
  std::vector<const Verdict*> verdicts;  // the least sure first
};

// The unsure, then the unlisted, then the classes from the least sure to the surest.
std::vector<Section> sections_of(const Legend& legend, const std::vector<Verdict>& verdicts) {
  std::vector<Section> sections{{std::string(kUnsure)}, {"None of the listed classes"}};
  for (std::size_t c = 0; c < legend.classes.size(); ++c)
    sections.push_back({legend.classes[c], legend.bases[c]});
  for (const Verdict& verdict : verdicts)
    sections[verdict.is_other()  ? 1
             : verdict.is_unsure ? 0
                                 : 2 + verdict.best().column]
        .verdicts.push_back(&verdict);
  std::erase_if(sections, [](const Section& section) { return section.verdicts.empty(); });

  const auto score_of = [](const Verdict* verdict) { return verdict->best().score; };
  for (Section& section : sections) std::ranges::stable_sort(section.verdicts, {}, score_of);
  std::ranges::stable_sort(sections, {}, [&](const Section& section) {
    return section.basis.empty() ? -HUGE_VALF
                                 : score_of(section.verdicts[section.verdicts.size() / 2]);
  });
  return sections;
}

}  // namespace

void save_contact_sheet(const std::string& path, const ListedImages& photos, const Legend& legend,
                        const std::vector<Verdict>& verdicts, Monitor& monitor) {
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  std::string page(kSheetHead);
  if (!photos.unreadable.empty())
    page += fmt::format("<h2>Unreadable <small>({})</small></h2>\n", photos.unreadable.size());
  for (const PhotoFile& file : photos.unreadable) {
    page += fmt::format("<div><a href=\"{}\">{}</a>: {}</div>\n", link_to(file.path, folder),
                        html_escape(file.path), html_escape(file.problem));
  }

  Index done = 0;
  for (const Section& section : sections_of(legend, verdicts)) {
    monitor.progress("Making the contact sheet", done, std::ssize(verdicts));
    done += std::ssize(section.verdicts);
    std::vector<std::string> figures(section.verdicts.size());
    parallel_for(std::ssize(figures), [&](Index i) {
      figures[i] = figure_of(*section.verdicts[i], photos.paths()[section.verdicts[i]->image],
                             legend, folder);
    });
    page +=
        fmt::format("<h2>{} <small>({}){}{}</small></h2>\n<section>\n{}</section>\n",
                    html_escape(section.heading), figures.size(),
                    section.basis.empty() ? "" : " from ", section.basis, fmt::join(figures, ""));
  }
  write_file_atomically(path, page + "</html>\n");
}

}  // namespace wac
