#include "host/descriptions/kind.h"

namespace wac {

DescriptionKind terms_kind(), colours_kind(), attributes_kind(), word_vectors_kind(), gram_kind();

const std::vector<DescriptionKind>& all_description_kinds() {
  static const std::vector kKinds{terms_kind(), colours_kind(), word_vectors_kind(),
                                  attributes_kind(), gram_kind()};
  return kKinds;
}

const DescriptionKind& description_kind_named(std::string_view name) {
  const auto found = std::ranges::find(all_description_kinds(), name, &DescriptionKind::name);
  if (found == all_description_kinds().end())
    throw InputError("'{}' is not a kind of description", name);
  return *found;
}

}  // namespace wac
