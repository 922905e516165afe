#include "host/io/npz.h"

#include <algorithm>
#include <utility>

#include "host/core/parallel.h"
#include "host/io/npy.h"
#include "host/io/size_limits.h"
#include "host/io/zip_reader.h"
#include "host/io/zip_writer.h"

namespace wac {
namespace {

template <class T>
std::string preamble_of(const std::vector<Index>& shape) {
  return npy_preamble(fmt::format("<{}{}", char{NumberType::of<T>().kind}, sizeof(T)), shape);
}

template <class T>
std::string_view bytes_at(const T* values, Index count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

template <class T>
std::string npy_of_list(const std::vector<T>& values) {
  return preamble_of<T>({std::ssize(values)}).append(bytes_at(values.data(), std::ssize(values)));
}

template <class Output>
void write_values(Output& output, View<const float> values) {
  const Index run = values.stride == values.cols ? values.rows : 1;
  for (Index r = 0; r < values.rows && values.cols > 0; r += run)
    output.write(bytes_at(values.row(r), run * values.cols));
}

template <class Real>
ZipWriter::Pieces pieces_of(const Array& values) {
  return [values, preamble = preamble_of<Real>({values.rows(), values.cols()}),
          block = MatrixOf<Real>(), next = Index{-1}]() mutable -> std::string_view {
    if (next < 0) {
      next = 0;
      return preamble;
    }
    block.resize(std::min(divide_up(1 << 17, values.cols() + 1), values.rows() - next),
                 values.cols());
    // Copying from memory is too quick to repay waking the other threads.
    const ThreadLimit threads(values.resident_bytes() > 0 ? 1 : 0);
    values.read(std::exchange(next, next + block.rows()), view_of(block));
    return bytes_at(block.data(), block.size());
  };
}

ByteSource open_member(const ZipReader& zip, const std::string& array) {
  return zip.open(npz_member_name(array), kMaxArrayBytes);
}

}  // namespace

NpzWriter::NpzWriter(const std::string& path) : zip_(std::make_unique<ZipWriter>(path)) {}
NpzWriter::~NpzWriter() = default;

void NpzWriter::add(const std::string& name, const std::vector<double>& values) {
  add_text(npz_member_name(name), npy_of_list(values));
}

void NpzWriter::add(const std::string& name, const std::vector<std::int64_t>& values) {
  add_text(npz_member_name(name), npy_of_list(values));
}

void NpzWriter::add(const std::string& name, const std::vector<std::string>& values) {
  add_text(npz_member_name(name), npy_of_texts(values));
}

void NpzWriter::add(const std::string& name, const Array& values, Element element) {
  zip_->add(npz_member_name(name),
            element == Element::kFloat64 ? pieces_of<double>(values) : pieces_of<float>(values));
}

void NpzWriter::begin_rows(const std::string& name, Index rows, Index cols) {
  zip_->begin_last(npz_member_name(name));
  zip_->write(preamble_of<float>({rows, cols}));
}

void NpzWriter::add_rows(View<const float> values) { write_values(*zip_, values); }

void NpzWriter::add_text(const std::string& name, std::string bytes) {
  zip_->add(name, [bytes = std::move(bytes), is_given = false]() mutable {
    return std::exchange(is_given, true) ? std::string_view() : bytes;
  });
}

void NpzWriter::commit() { zip_->commit(); }

NpzReader::NpzReader(const std::string& path)
    : zip_(std::make_unique<ZipReader>(ByteSource::open(path))) {}
NpzReader::~NpzReader() = default;

std::vector<std::string> NpzReader::names() const {
  std::vector<std::string> names = zip_->names();
  std::ranges::transform(names, names.begin(), npz_array_name);
  return names;
}

bool NpzReader::has(const std::string& name) const { return std::ranges::count(names(), name) > 0; }

std::string NpzReader::text(const std::string& name) const {
  const ByteSource bytes = zip_->open(name, kMaxTextBytes);
  require_memory(bytes.size(), kMaxTextBytes, bytes.name());
  return bytes.read(0, bytes.size());
}

std::vector<std::string> NpzReader::strings(const std::string& name) const {
  return npy_texts(open_member(*zip_, name));
}

std::vector<std::int64_t> NpzReader::integers(const std::string& name) const {
  return npy_integers(open_member(*zip_, name));
}

template <class Real>
MatrixOf<Real> NpzReader::matrix(const std::string& name) const {
  const ByteSource bytes = open_member(*zip_, name);
  const SharedRows source = npy_numbers(bytes);
  require_memory(source->rows() * source->cols() * sizeof(Real), kMaxArrayBytes, bytes.name());
  MatrixOf<Real> values = large_matrix<Real>(source->rows(), source->cols());
  read_rows(*source, 0, view_of(values));
  return values;
}

template MatrixOf<float> NpzReader::matrix(const std::string&) const;
template MatrixOf<double> NpzReader::matrix(const std::string&) const;

Array NpzReader::array(const std::string& name) const {
  const ByteSource bytes = open_member(*zip_, name);
  return {npy_numbers(bytes), bytes.name()};
}

void write_npy(const std::string& path, View<const float> values) {
  AtomicFile file(path);
  file.write(preamble_of<float>({values.rows, values.cols}));
  write_values(file, values);
  file.commit();
}

}  // namespace wac
