#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>

#include "host/core/parallel.h"
#include "host/io/matlab/hdf5_library.h"
#include "host/io/size_limits.h"

namespace wac {
namespace {

// A compressed chunk is unpacked whole, however little of it is wanted. Where chunks are longer
// than this, every tile of rows would unpack much of the dataset again.
constexpr Index kLongChunkSide = 4096;
constexpr hsize_t kShortChunkSide = 512;

// An HDF5 file that has no name, and so is gone once it is closed.
H5::H5File create_nameless_file() {
  std::string path = std::filesystem::temp_directory_path() / "wac-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) throw Failure("{}: {}", path, std::strerror(errno));
  close(descriptor);
  const std::shared_ptr<void> remover(nullptr, [&](void*) { unlink(path.c_str()); });
  return {path, H5F_ACC_TRUNC};
}

class Hdf5Rows : public RowSourceOf<Hdf5Rows> {
 public:
  Hdf5Rows(const H5::DataSet& dataset, const std::vector<Index>& shape, std::string name)
      : RowSourceOf(MatrixShape(shape).rows, MatrixShape(shape).cols),
        name_(std::move(name)),
        rank_(static_cast<int>(shape.size())),
        dataset_(dataset) {
    const H5::DSetCreatPropList layout = dataset.getCreatePlist();
    chunk_.fill(1);
    if (layout.getLayout() == H5D_CHUNKED) layout.getChunk(rank_, chunk_.data());
    // At most one of the later dimensions is longer than one, and it holds the columns.
    for (int axis = 1; axis < rank_; ++axis) {
      if (shape[axis] > 1) column_axis_ = axis;
    }
    has_long_chunks_ =
        layout.getNfilters() > 0 && std::max(chunk_rows(), chunk_cols()) > kLongChunkSide;
  }

  ~Hdf5Rows() override {
    const std::lock_guard lock(hdf5_mutex);
    dataset_.reset();
  }

  template <class Real>
  void read_block(Index row, Index col, View<Real> out) const {
    in_hdf5(name_, [&] {
      if (has_long_chunks_) {
        values_wasted_ += unpacked(row, out.rows, chunk_rows(), rows()) *
                              unpacked(col, out.cols, chunk_cols(), cols()) -
                          out.size();
        // The copy is made once as much work has been wasted as making it takes.
        if (values_wasted_ > 2 * rows() * cols()) replace_by_unpacked_copy();
      }
      dataset_->read(
          out.data, sizeof(Real) == 4 ? H5::PredType::NATIVE_FLOAT : H5::PredType::NATIVE_DOUBLE,
          in_memory(out.rows, out.cols, out.stride), in_file(row, col, out.rows, out.cols));
    });
  }

  Index rows_per_read() const override {
    const Index affordable = (Index{1} << 23) / cols();
    return std::max(RowSource::rows_per_read(), std::min(2 * chunk_rows(), affordable));
  }
  Index rows_worth_reading_through() const override {
    return std::max(chunk_rows(), 16384 / cols());
  }

 private:
  using Extents = std::array<hsize_t, H5S_MAX_RANK>;

  Index chunk_rows() const { return static_cast<Index>(chunk_[0]); }
  Index chunk_cols() const { return static_cast<Index>(chunk_[column_axis_]); }

  // Along one axis, the length of the chunks that a range touches.
  static Index unpacked(Index first, Index count, Index chunk, Index extent) {
    return std::min(round_up(first + count, chunk), extent) - first / chunk * chunk;
  }

  H5::DataSpace in_file(hsize_t row, hsize_t col, hsize_t height, hsize_t width) const {
    Extents corner{row};
    Extents extents{height};
    std::fill(extents.begin() + 1, extents.end(), 1);
    corner[column_axis_] = col;
    extents[column_axis_] = width;
    const H5::DataSpace space = dataset_->getSpace();
    if (rank_ > 0) space.selectHyperslab(H5S_SELECT_SET, extents.data(), corner.data());
    return space;
  }

  static H5::DataSpace in_memory(hsize_t height, hsize_t width, hsize_t stride) {
    const H5::DataSpace space(2, Extents{height, std::max(stride, width)}.data());
    space.selectHyperslab(H5S_SELECT_SET, Extents{height, width}.data(), Extents{}.data());
    return space;
  }

  // In a temporary file, with short chunks. Each of the dataset's is unpacked once.
  void replace_by_unpacked_copy() const {
    Extents chunk = chunk_;
    for (hsize_t& side : chunk) side = std::min(side, kShortChunkSide);
    const H5::DSetCreatPropList layout;
    layout.setChunk(rank_, chunk.data());
    H5::DataType type;
    type.copy(*dataset_);
    const H5::DataSet copy =
        create_nameless_file().createDataSet("copy", type, dataset_->getSpace(), layout);

    std::vector<std::byte> values;
    for (Index row = 0; row < rows(); row += chunk_rows()) {
      for (Index col = 0; col < cols(); col += chunk_cols()) {
        const Index height = std::min(chunk_rows(), rows() - row);
        const Index width = std::min(chunk_cols(), cols() - col);
        values.resize(height * width * type.getSize());
        const H5::DataSpace memory = in_memory(height, width, width);
        const H5::DataSpace block = in_file(row, col, height, width);
        dataset_->read(values.data(), type, memory, block);
        try {
          copy.write(values.data(), type, memory, block);
          copy.flush(H5F_SCOPE_LOCAL);
        } catch (const H5::Exception&) {
          throw Failure(
              "there is no room in $TMPDIR for an unpacked copy of {}; its chunks are too long to "
              "read in place",
              name_);
        }
      }
    }
    dataset_.emplace(copy);
    has_long_chunks_ = false;
  }

  std::string name_;
  int rank_;
  int column_axis_ = 1;
  Extents chunk_;
  // These are guarded by hdf5_mutex.
  mutable std::optional<H5::DataSet> dataset_;
  mutable bool has_long_chunks_;
  mutable Index values_wasted_ = 0;
};

}  // namespace

SharedRows hdf5_rows(const H5::DataSet& dataset, const ArrayEntry& entry, const std::string& name) {
  // Chunks that were never written would be read as zeros, however many the shape claims.
  const H5::DSetCreatPropList layout = dataset.getCreatePlist();
  const Index bytes = checked_array_bytes(entry.shape, dataset.getDataType().getSize(), name);
  const auto stored = static_cast<Index>(dataset.getStorageSize());
  const Index ratio = layout.getNfilters() > 0 ? 2 * kMaxDeflateRatio : 1;
  if (layout.getLayout() != H5D_VIRTUAL && bytes / ratio > stored) {
    throw InputError("{} is incomplete: it claims {} values and stores {} bytes", name,
                     shape_text(entry.shape), stored);
  }
  return std::make_shared<Hdf5Rows>(dataset, entry.shape, name);
}

}  // namespace wac
