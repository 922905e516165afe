// What matio's variables hold, as numbers and texts.
#pragma once

#include <matio.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/io/array_entry.h"
#include "host/io/row_source.h"

namespace wac {

// Needs only the variable's header. A matrix of characters is a list of its rows.
ArrayEntry describe_variable(const matvar_t& variable, std::string name);

// These take a variable whose values have been read. `name` is for messages.
SharedRows variable_numbers(std::shared_ptr<const matvar_t> variable, const std::string& name);
std::vector<std::string> variable_texts(const matvar_t& variable, const std::string& name);

// Of characters that are stored column by column, in units of 1, 2 or 4 bytes, or as UTF-8.
std::vector<std::string> character_rows(std::string_view bytes, size_t rows, size_t unit,
                                        bool is_utf8, const std::string& name);

// The members of a cell array, or the fields of each element of a struct. Some may be null.
std::span<matvar_t* const> children_of(const matvar_t& variable);
std::vector<Index> shape_of(const matvar_t& variable);

}  // namespace wac
