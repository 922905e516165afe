#include "host/io/row_keys.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/io/names.h"
#include "host/io/number_text.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

enum class Spelling { kExact, kFolded };

std::vector<std::string> comparable_paths(std::vector<std::string> names, bool keeps_extensions,
                                          Spelling spelling) {
  for (std::string& name : names) {
    std::ranges::replace(name, '\\', '/');
    if (name.find("./") != std::string::npos || name.find("//") != std::string::npos) {
      name = std::filesystem::path(name).lexically_normal();
    }
    while (name.starts_with("../")) name.erase(0, 3);
    if (!keeps_extensions && is_photo_name(name)) name.erase(name.rfind('.'));
    if (spelling == Spelling::kExact) continue;
    name = folded_name(name);
    // A spreadsheet turns the id 007 into 7.
    const size_t start = name.rfind('/') + 1;
    if (const double number = parse_number(name.substr(start)).value_or(0.5);
        is_exact_integer(number)) {
      name = name.substr(0, start) + std::to_string(static_cast<Index>(number));
    }
  }
  return names;
}

// Finds the paths that are a given one, or else end in it, or else are its longest ending.
class PathIndex {
 public:
  explicit PathIndex(std::vector<std::string> paths) : paths_(std::move(paths)) {
    for (Index row = 0; row < std::ssize(paths_); ++row) {
      std::string_view path = paths_[row];
      whole_[path].push_back(row);
      while (drop_folder(path)) endings_[path].push_back(row);
    }
  }

  const std::vector<Index>* find(std::string_view path) const {
    if (const auto ending = endings_.find(path);
        ending != endings_.end() && !whole_.contains(path)) {
      return &ending->second;
    }
    do {
      if (const auto whole = whole_.find(path); whole != whole_.end()) return &whole->second;
    } while (drop_folder(path));
    return nullptr;
  }

 private:
  static bool drop_folder(std::string_view& path) {
    const size_t slash = path.find('/');
    path.remove_prefix(slash + 1);
    return slash != std::string_view::npos;
  }

  std::vector<std::string> paths_;
  std::unordered_map<std::string_view, std::vector<Index>> whole_;
  std::unordered_map<std::string_view, std::vector<Index>> endings_;
};

struct Pairing {
  RowJoin join;
  std::string conflict;  // the first, as what the given side does

  Index found() const { return std::ssize(join.rows) - std::ssize(join.missing); }
};

Pairing pair_spellings(const RowKey& wanted, const RowKey& given,
                       const std::vector<std::string>& values, Spelling spelling) {
  const bool keeps_extensions = std::ranges::any_of(wanted.names, is_photo_name) &&
                                std::ranges::any_of(given.names, is_photo_name);
  const PathIndex index(comparable_paths(given.names, keeps_extensions, spelling));
  std::vector<const std::string*> taken_by(given.names.size());
  Pairing pairing;
  for (const std::string& path : comparable_paths(wanted.names, keeps_extensions, spelling)) {
    const std::string& name = wanted.names[pairing.join.rows.size()];
    const std::vector<Index>* rows = index.find(path);
    const Index row = rows == nullptr ? RowJoin::kMissing : rows->front();
    pairing.join.rows.push_back(row);
    if (rows == nullptr) pairing.join.missing.push_back(name);
    if (rows == nullptr || !pairing.conflict.empty()) continue;
    const auto differs = [&](Index other) {
      return other != row && (values.empty() || values[other] != values[row]);
    };
    if (std::ranges::any_of(*rows, differs)) {
      pairing.conflict = fmt::format("has {} different rows for '{}'", rows->size(), name);
    } else if (taken_by[row] != nullptr && *taken_by[row] != name) {
      pairing.conflict =
          fmt::format("names '{}', which could be '{}' or '{}'; give more of its path",
                      given.names[row], *taken_by[row], name);
    }
    taken_by[row] = &name;
  }
  return pairing;
}

Pairing pair_keys(const RowKey& wanted, const RowKey& given,
                  const std::vector<std::string>& values) {
  if (wanted.names == given.names || (wanted.names.size() == given.names.size() &&
                                      counts_up(wanted.names) && counts_up(given.names))) {
    return {{index_range(0, std::ssize(wanted.names))}};
  }
  Pairing exact = pair_spellings(wanted, given, values, Spelling::kExact);
  if (exact.join.missing.empty()) return exact;
  Pairing folded = pair_spellings(wanted, given, values, Spelling::kFolded);
  return folded.found() > exact.found() ? std::move(folded) : std::move(exact);
}

// Numbers that only count the rows say no more than their order does.
bool identifies_rows(const RowKey& key) { return key.kind <= RowKey::kId && !counts_up(key.names); }

// An index may have followed its rows through a shuffle, or have been made afresh after one.
void refuse_shuffled_index(const NamedRows& wanted, const NamedRows& given) {
  const RowKey& own = wanted.keys.back();
  const RowKey& other = given.keys.back();
  if ((own.kind != RowKey::kIndex && other.kind != RowKey::kIndex) || own.names == other.names ||
      std::multiset(own.names.begin(), own.names.end()) !=
          std::multiset(other.names.begin(), other.names.end())) {
    return;
  }
  throw InputError(
      "{} and {} have the same row numbers in different orders; head both columns 'id' to pair the "
      "rows by them, or remove one to pair the rows in order",
      wanted.source, given.source);
}

}  // namespace

bool is_photo_name(std::string_view name) {
  static const std::set<std::string> kExtensions = {".jpg",  ".jpeg", ".jpe",  ".jfif", ".png",
                                                    ".tif",  ".tiff", ".webp", ".gif",  ".avif",
                                                    ".heic", ".heif", ".bmp"};
  return kExtensions.contains(lower_extension(std::string(name)));
}

std::optional<RowJoin> join_rows(const NamedRows& wanted, const NamedRows& given,
                                 const std::vector<std::string>& values) {
  if (wanted.keys.empty() || given.keys.empty()) return std::nullopt;
  std::optional<Pairing> best;
  const auto consider = [&](const RowKey& own, const RowKey& other) {
    Pairing pairing = pair_keys(own, other, values);
    const bool are_declared = own.kind <= RowKey::kId && other.kind <= RowKey::kId;
    if (pairing.found() <= (are_declared ? 0 : std::ssize(own.names) / 2)) return;
    if (pairing.join.missing.size() == 1 && own.names.size() == other.names.size() &&
        (counts_up(own.names) || counts_up(other.names))) {
      throw InputError("{} has no row for '{}' of {}; does one count from 0 and the other from 1?",
                       given.source, pairing.join.missing.front(), wanted.source);
    }
    if (!best || pairing.found() > best->found()) {
      best = std::move(pairing);
    } else if (pairing.join.missing.empty() && pairing.join.rows != best->join.rows) {
      throw InputError(
          "the rows of {} and {} pair differently by different columns; keep one id column",
          wanted.source, given.source);
    }
  };
  const auto names_photos = [](const NamedRows& side) {
    return side.keys.front().kind == RowKey::kPhoto;
  };
  const RowKey::Kind weakest =
      names_photos(wanted) && names_photos(given) ? RowKey::kPhoto : RowKey::kOther;
  for (const RowKey& own : wanted.keys) {
    for (const RowKey& other : given.keys) {
      if (own.kind <= weakest && other.kind <= weakest) consider(own, other);
    }
  }
  if (best && !best->conflict.empty()) throw InputError("{} {}", given.source, best->conflict);
  if (best) return std::move(best->join);

  const auto own = std::ranges::find_if(wanted.keys, identifies_rows);
  const auto other = std::ranges::find_if(given.keys, identifies_rows);
  if (own != wanted.keys.end() && other != given.keys.end()) {
    throw InputError(
        "{} and {} both name their rows, but share no name: '{}' is not '{}'; mend the names, or "
        "remove them to pair the rows in order",
        wanted.source, given.source, own->names.front(), other->names.front());
  }
  refuse_shuffled_index(wanted, given);
  return std::nullopt;
}

}  // namespace wac
