#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "host/core/error.h"
#include "host/core/matrix.h"
#include "host/io/keyed_array.h"

namespace wac {

inline constexpr Index kAmpleMemory = Index{1} << 30;

using Names = std::vector<std::string>;

// A test with a folder of its own.
class FileTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  std::string write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  std::string contents(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
    return bytes.str();
  }

  std::string first_half(const std::string& name) const {
    const std::string whole = contents(name);
    return write("half-" + name, whole.substr(0, whole.size() / 2));
  }

 private:
  std::string folder_ = testing::TempDir() + "wac-io-XXXXXX";
};

// The message of the InputError that `action` throws.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

#define EXPECT_REFUSED(statement, words) \
  EXPECT_THAT(refusal_of([&] { statement; }), testing::HasSubstr(words))

inline RowKeys keys_of(const std::string& location) {
  Monitor silent;
  return open_keyed_array(location, "features", kAmpleMemory, silent).keys;
}

// 0, 1, 2, ... row by row.
inline Matrix counting_matrix(Index rows, Index cols) {
  Matrix values(rows, cols);
  for (Index i = 0; i < values.size(); ++i) values.data()[i] = i;
  return values;
}

inline bool same(const Matrix& a, const Matrix& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() && a == b;
}

template <class T>
std::string bytes_of(const T* values, Index count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

}  // namespace wac
