#include "host/io/label_table.h"
#include "host/io/number_table.h"
#include "host/io/text_file.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  const std::string text = decode_text(bytes, "input");
  const Table table = parse_matrix(text, "input.csv");
  allowing_refusal([&] { numbers_of(table, RowNames::kRequired); });
  const RowKeys keys = numbers_of(table, RowNames::kOptional).keys;
  const LabelList list = parse_labels(text, "input.csv", "", ListOf::kClasses);
  join_rows({keys, "features"}, {list.keys, "labels"}, list.labels);
}
