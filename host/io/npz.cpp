#include "host/io/npz.h"

#include <algorithm>

#include "host/core/parallel.h"
#include "host/io/npy.h"
#include "host/io/size_limits.h"
#include "host/io/zip_reader.h"
#include "host/io/zip_writer.h"

namespace wac {
namespace {

template <class T, class Output>
void write_preamble(Output& output, const std::vector<Index>& shape) {
  output.write(npy_preamble(npy_descriptor(NumberType::of<T>()), shape));
}

template <class T, class Output>
void write_values(Output& output, View<const T> values) {
  const Index run = values.stride == values.cols ? values.rows : 1;
  for (Index r = 0; r < values.rows; r += run) {
    output.write({reinterpret_cast<const char*>(values.row(r)), run * values.cols * sizeof(T)});
  }
}

template <class T>
void add_member(ZipWriter& zip, const std::string& name, const std::vector<Index>& shape,
                View<const T> values) {
  zip.begin(npz_member_name(name));
  write_preamble<T>(zip, shape);
  write_values(zip, values);
}

template <class Real>
void stream_member(ZipWriter& zip, const std::string& name, const Array& values) {
  zip.begin(npz_member_name(name));
  write_preamble<Real>(zip, {values.rows(), values.cols()});
  const Index block_rows = divide_up(Index{1} << 21, values.cols() + 1);
  MatrixOf<Real> buffer(std::min(block_rows, values.rows()), values.cols());
  for (Index first = 0; first < values.rows(); first += block_rows) {
    const auto block = view_of(buffer).row_range(0, std::min(block_rows, values.rows() - first));
    values.read(first, block);
    write_values<Real>(zip, block);
  }
}

ByteSource open_member(const ZipReader& zip, const std::string& array) {
  return zip.open(npz_member_name(array), kMaxArrayBytes);
}

}  // namespace

NpzWriter::NpzWriter(const std::string& path) : zip_(std::make_unique<ZipWriter>(path)) {}
NpzWriter::~NpzWriter() = default;

void NpzWriter::add(const std::string& name, View<const float> values) {
  add_member(*zip_, name, {values.rows, values.cols}, values);
}

void NpzWriter::add(const std::string& name, View<const double> values) {
  add_member(*zip_, name, {values.rows, values.cols}, values);
}

void NpzWriter::add(const std::string& name, const std::vector<double>& values) {
  add_member(*zip_, name, {std::ssize(values)}, row_view(values.data(), std::ssize(values)));
}

void NpzWriter::add(const std::string& name, const std::vector<std::int64_t>& values) {
  add_member(*zip_, name, {std::ssize(values)}, row_view(values.data(), std::ssize(values)));
}

void NpzWriter::add(const std::string& name, const std::vector<std::string>& values) {
  add_text(npz_member_name(name), npy_of_texts(values));
}

void NpzWriter::add(const std::string& name, const Array& values, Element element) {
  (element == Element::kFloat64 ? stream_member<double> : stream_member<float>)(*zip_, name,
                                                                                values);
}

void NpzWriter::begin_rows(const std::string& name, Index rows, Index cols) {
  zip_->begin(npz_member_name(name));
  write_preamble<float>(*zip_, {rows, cols});
}

void NpzWriter::add_rows(View<const float> values) { write_values(*zip_, values); }

void NpzWriter::add_text(const std::string& name, std::string_view bytes) {
  zip_->begin(name);
  zip_->write(bytes);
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
  write_preamble<float>(file, {values.rows, values.cols});
  write_values(file, values);
  file.commit();
}

}  // namespace wac
