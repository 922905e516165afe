// The words by which a table's columns are known, in any letter case and spacing.
#pragma once

#include <string_view>

namespace wac {

// A plain heading, such as "class" or "text", wins over one such as "common name" or "notes".
bool is_plain_class_heading(std::string_view cell);
bool is_class_heading(std::string_view cell);
bool is_plain_text_heading(std::string_view cell);
bool is_text_heading(std::string_view cell);
bool is_group_heading(std::string_view cell);
// Under "class", such a name as Aves shows that the heading may mean the taxonomic rank.
bool is_taxonomic_class(std::string_view cell);

// Over what names a row: "id", "image", "file name".
bool is_row_heading(std::string_view cell);
// Over anything's identifier: "site_id".
bool is_id_heading(std::string_view cell);
// Over the row numbers that pandas and R write.
bool is_index_heading(std::string_view cell);
// What starts a spreadsheet's row of totals.
bool is_summary_heading(std::string_view cell);

}  // namespace wac
