#include "host/io/matlab/matlab_values.h"

#include <algorithm>
#include <optional>

#include "host/core/error.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

std::optional<NumberType> stored_type(matio_types type) {
  const auto bytes = static_cast<Index>(Mat_SizeOf(type));
  switch (type) {
    case MAT_T_SINGLE:
    case MAT_T_DOUBLE:
      return NumberType{NumberType::kFloat, bytes};
    case MAT_T_INT8:
    case MAT_T_INT16:
    case MAT_T_INT32:
    case MAT_T_INT64:
      return NumberType{NumberType::kSigned, bytes};
    case MAT_T_UINT8:
    case MAT_T_UINT16:
    case MAT_T_UINT32:
    case MAT_T_UINT64:
      return NumberType{NumberType::kUnsigned, bytes};
    default:
      return std::nullopt;
  }
}

// A file may store a class of numbers in a narrower type, which matio widens as it reads.
std::optional<NumberType> declared_type(matio_classes type) {
  if (type < MAT_C_DOUBLE || type > MAT_C_UINT64) return std::nullopt;
  const auto bytes = static_cast<Index>(Mat_SizeOfClass(type));
  if (type <= MAT_C_SINGLE) return NumberType{NumberType::kFloat, bytes};
  return NumberType{(type - MAT_C_INT8) % 2 == 0 ? NumberType::kSigned : NumberType::kUnsigned,
                    bytes};
}

bool is_one_text(const matvar_t* cell) {
  return cell != nullptr && cell->class_type == MAT_C_CHAR && shape_of(*cell).size() == 2 &&
         cell->dims[0] <= 1;
}

[[noreturn]] void refuse_values(const std::string& name) {
  throw InputError("{} is damaged: its values do not fit its header", name);
}

// MATLAB's compressed columns, which are the rows of the transpose.
class SparseColumns : public RowSourceOf<SparseColumns> {
 public:
  SparseColumns(std::shared_ptr<const matvar_t> variable, NumberType type, const std::string& name)
      : RowSourceOf(variable->dims[1], variable->dims[0]),
        variable_(std::move(variable)),
        sparse_(*static_cast<const mat_sparse_t*>(variable_->data)),
        type_(type) {
    if (sparse_.jc == nullptr || sparse_.njc != rows() + 1 ||
        !std::is_sorted(sparse_.jc, sparse_.jc + sparse_.njc) ||
        sparse_.jc[rows()] > std::min(sparse_.nir, sparse_.ndata) ||
        (sparse_.jc[rows()] > 0 && (sparse_.ir == nullptr || sparse_.data == nullptr)) ||
        std::any_of(sparse_.ir, sparse_.ir + sparse_.jc[rows()],
                    [&](Index i) { return i >= cols(); })) {
      refuse_values(name);
    }
    // SciPy can write a column's entries in any order.
    for (Index r = 0; r < rows(); ++r) {
      is_sorted_ &= std::is_sorted(sparse_.ir + sparse_.jc[r], sparse_.ir + sparse_.jc[r + 1]);
    }
  }

  template <class Real>
  void read_block(Index row, Index col, View<Real> out) const {
    const auto* values = static_cast<const std::byte*>(sparse_.data);
    for (Index r = 0; r < out.rows; ++r) {
      std::fill_n(out.row(r), out.cols, 0);
      const auto* at = sparse_.ir + sparse_.jc[row + r];
      const auto* end = sparse_.ir + sparse_.jc[row + r + 1];
      if (is_sorted_) {
        at = std::lower_bound(at, end, col);
        end = std::lower_bound(at, end, col + out.cols);
      }
      for (; at != end; ++at) {
        if (*at < col || *at >= col + out.cols) continue;
        Real value = 0;
        convert_numbers(type_, values + (at - sparse_.ir) * type_.bytes, 1, &value);
        out(r, *at - col) += value;
      }
    }
  }

  Index resident_bytes() const override {
    return sparse_.ndata * type_.bytes + (Index{sparse_.nir} + sparse_.njc) * sizeof(*sparse_.ir);
  }

 private:
  std::shared_ptr<const matvar_t> variable_;
  const mat_sparse_t& sparse_;
  NumberType type_;
  bool is_sorted_ = true;
};

std::vector<std::string> rows_of_text(const matvar_t& variable, const std::string& name) {
  if (variable.data == nullptr) return {""};
  const size_t unit = Mat_SizeOf(variable.data_type);
  if ((unit != 1 && unit != 2) || variable.dims == nullptr) refuse_values(name);
  return character_rows({static_cast<const char*>(variable.data), variable.nbytes},
                        variable.dims[0], unit, variable.data_type == MAT_T_UTF8, name);
}

}  // namespace

std::vector<std::string> character_rows(std::string_view bytes, size_t rows, size_t unit,
                                        bool is_utf8, const std::string& name) {
  if (rows == 0 || bytes.empty()) return {""};
  std::vector<std::string> texts(std::min(rows, bytes.size()));
  for (size_t at = 0, character = 0; at < bytes.size(); ++character) {
    size_t length = unit;
    while (is_utf8 && at + length < bytes.size() && (bytes[at + length] & 0xc0) == 0x80) ++length;
    texts[character % rows] += bytes.substr(at, length);
    at += length;
  }
  for (std::string& text : texts) {
    text = to_utf8(text, unit == 4 ? "UTF-32LE" : unit == 2 ? "UTF-16LE" : "UTF-8", name);
    text.erase(text.find_last_not_of(std::string_view(" \0", 2)) + 1);
  }
  return texts;
}

std::vector<Index> shape_of(const matvar_t& variable) {
  if (variable.dims == nullptr) return {0};
  return {variable.dims, variable.dims + variable.rank};
}

std::span<matvar_t* const> children_of(const matvar_t& variable) {
  const bool has_children =
      variable.class_type == MAT_C_CELL || variable.class_type == MAT_C_STRUCT;
  if (!has_children || variable.data == nullptr) return {};
  return {static_cast<matvar_t* const*>(variable.data), variable.nbytes / sizeof(matvar_t*)};
}

ArrayEntry describe_variable(const matvar_t& variable, std::string name) {
  ArrayEntry entry{std::move(name), shape_of(variable)};
  entry.problem = MatrixShape(entry.shape).problem;
  if (const auto type = declared_type(variable.class_type)) {
    entry.type = variable.isLogical != 0 ? "bool" : type->name();
  } else if (variable.class_type == MAT_C_SPARSE) {
    entry.type = variable.isLogical != 0 ? "sparse bool" : "sparse float64";
  } else if (variable.class_type == MAT_C_CHAR) {
    entry.type = ArrayEntry::kText;
    entry.shape.resize(1);
  } else if (variable.class_type == MAT_C_CELL) {
    const bool is_text = std::ranges::all_of(children_of(variable), is_one_text);
    entry.type = is_text ? ArrayEntry::kText : "cell";
    if (!is_text) entry.problem = "its cells are not all character vectors";
  } else if (variable.class_type == MAT_C_STRUCT) {
    entry.type = "struct";
    entry.problem = "it is an array of structs; save the field that you need on its own";
  } else {
    entry.type = "object";
    entry.problem =
        "only MATLAB reads objects such as string and table; save cellstr() or double() of it";
  }
  if (variable.isComplex != 0) entry.problem = "its numbers are complex";
  return entry;
}

SharedRows variable_numbers(std::shared_ptr<const matvar_t> variable, const std::string& name) {
  const std::optional<NumberType> type = stored_type(variable->data_type);
  if (!type || variable->data == nullptr || shape_of(*variable).size() < 2) refuse_values(name);
  if (variable->class_type == MAT_C_SPARSE) {
    return transpose(std::make_shared<SparseColumns>(std::move(variable), *type, name));
  }
  const std::vector<Index> shape = shape_of(*variable);
  if (checked_array_bytes(shape, type->bytes, name) > static_cast<Index>(variable->nbytes))
    refuse_values(name);
  const MatrixShape matrix(shape);
  const MemoryLayout columns{variable->data, *type, 1, matrix.rows};
  return rows_in_memory(matrix.rows, matrix.cols, columns, std::move(variable));
}

std::vector<std::string> variable_texts(const matvar_t& variable, const std::string& name) {
  if (variable.class_type == MAT_C_CHAR) return rows_of_text(variable, name);
  std::vector<std::string> texts;
  for (const matvar_t* cell : children_of(variable)) {
    if (!is_one_text(cell)) refuse_values(name);
    texts.push_back(rows_of_text(*cell, name).front());
  }
  return texts;
}

}  // namespace wac
