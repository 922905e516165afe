#include "host/photos/photos.h"

#include <algorithm>
#include <span>

#include "host/core/error.h"
#include "host/core/host_memory.h"
#include "host/core/parallel.h"
#include "host/photos/image_batch.h"

namespace wac {
namespace {

// Threads meet after this many photos each, so that the caller's thread can report progress.
constexpr Index kPhotosPerRound = 32;

// Writes a row per file, and notes the problem of each that cannot be decoded.
void embed_batch(std::span<PhotoFile> files, Network& network, const Encoder& encoder,
                 Eigen::Ref<MatrixOf<float>> rows) {
  ImageBatch batch(network, encoder);
  for (Index i = 0; i < rows.rows(); ++i) {
    if (!files[i].problem.empty()) continue;
    try {
      batch.fill(i, photo_module().decode_photo(files[i].path, encoder.width, encoder.height));
    } catch (const InputError& error) {
      files[i].problem = error.what();
    }
  }
  const MatrixOf<float> features = batch.encode();
  if (features.cols() != rows.cols()) {
    throw InputError("{} gives {} features, not {}", encoder.path, features.cols(), rows.cols());
  }
  rows = features.topRows(rows.rows());
}

MatrixOf<float> embed_files(std::span<PhotoFile> files, const Encoder& encoder, Monitor& monitor) {
  const Index total = std::ssize(files);
  const Index bytes = total * encoder.dimensions * Index{sizeof(float)};
  if (bytes > free_host_bytes()) {
    throw InputError("the features of {} photos need {} MiB, more than is free", total,
                     bytes >> 20);
  }
  const std::unique_ptr<Network> network = photo_module().load_network(encoder.path);
  const Index batch = ImageBatch::size_for(*network);
  const Index round = thread_count() * round_up(kPhotosPerRound, batch);
  MatrixOf<float> features(total, encoder.dimensions);
  for (Index done = 0; done < total; done += round) {
    parallel_ranges(std::min(round, total - done), batch, [&](Index first, Index count) {
      embed_batch(files.subspan(done + first, count), *network, encoder,
                  features.middleRows(done + first, count));
    });
    monitor.progress("encoding photos", std::min(done + round, total), total);
  }
  return features;
}

EmbeddedPhotos keep_readable(const std::vector<PhotoFile>& files, MatrixOf<float> features) {
  EmbeddedPhotos photos;
  for (Index i = 0; i < features.rows(); ++i) {
    if (!files[i].problem.empty()) {
      photos.unreadable.push_back(files[i]);
      continue;
    }
    if (!features.row(i).allFinite()) {
      throw InputError("the encoder gives NaN or infinity for {}", files[i].path);
    }
    features.row(std::ssize(photos.paths)) = features.row(i);
    photos.paths.push_back(files[i].path);
    photos.labels.push_back(files[i].label);
  }
  features.conservativeResize(std::ssize(photos.paths), Eigen::NoChange);
  photos.features = std::move(features);
  return photos;
}

}  // namespace

void require_a_photo(const std::string& root, const std::vector<PhotoFile>& files) {
  if (files.empty()) throw InputError("{} holds no photos", root);
  if (std::ranges::count(files, "", &PhotoFile::problem) > 0) return;
  const PhotoFile& first = files.front();
  throw InputError(
      "{}cannot read {}: {}",
      first.path == root ? "" : fmt::format("no file in {} is a readable photo; ", root),
      first.path, first.problem);
}

std::string header_problem(const std::string& path) {
  try {
    photo_module().check_header(path);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

EmbeddedPhotos embed_photos(const std::string& root, const Encoder& encoder, Monitor& monitor) {
  return embed_photos(root, list_photo_files(root), encoder, monitor);
}

EmbeddedPhotos embed_photos(const std::string& root, std::vector<PhotoFile> files,
                            const Encoder& encoder, Monitor& monitor) {
  require_unchanged_file(encoder);
  EmbeddedPhotos photos = keep_readable(files, embed_files(files, encoder, monitor));
  require_a_photo(root, files);
  for (const PhotoFile& file : photos.unreadable)
    monitor.warn(fmt::format("cannot read {}: {}", file.path, file.problem));
  if (!photos.unreadable.empty()) {
    monitor.warn(fmt::format("left out {} of the {} files in {} as unreadable",
                             photos.unreadable.size(), files.size(), root));
  }
  return photos;
}

std::string thumbnail_jpeg(const std::string& path, int side) {
  try {
    return photo_module().thumbnail_jpeg(path, side);
  } catch (const InputError& error) {
    throw InputError("cannot read {}: {}", path, error.what());
  }
}

}  // namespace wac
