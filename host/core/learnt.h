#pragma once

#include <map>
#include <string>

#include "host/core/error.h"
#include "host/core/matrix.h"

namespace wac {

// What a component has learnt, by name. It goes into the model file as it is.
class Learnt : public std::map<std::string, Matrix> {
 public:
  using map::map;
  static constexpr Index kAny = -1;

  // An InputError if it is missing or has another shape, as only a damaged model can.
  const Matrix& get(const std::string& name, Index rows = kAny, Index cols = kAny) const {
    const auto found = find(name);
    if (found == end() || (rows != kAny && found->second.rows() != rows) ||
        (cols != kAny && found->second.cols() != cols)) {
      throw InputError("the model is damaged: its '{}' is missing or has the wrong shape", name);
    }
    return found->second;
  }

  double number(const std::string& name) const { return get(name, 1, 1)(0, 0); }
  void set(const std::string& name, double value) { (*this)[name].setConstant(1, 1, value); }

  std::map<std::string, std::vector<std::string>> words;
};

}  // namespace wac
