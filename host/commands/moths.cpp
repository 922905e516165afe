#include "host/commands/moths.h"

#include <fmt/core.h>

#include <algorithm>

namespace wac::demo {
namespace {

using Colour = Eigen::Array3f;

struct Tint {
  const char* word;
  Colour colour;
};

const Tint kWings[] = {{"red", {.80F, .20F, .18F}},
                       {"yellow", {.93F, .80F, .22F}},
                       {"green", {.28F, .62F, .30F}},
                       {"blue", {.25F, .45F, .85F}},
                       {"purple", {.58F, .32F, .72F}}};
const Tint kBodies[] = {{"black", {.1F, .1F, .1F}}, {"orange", {1.F, .55F, .1F}}};
constexpr const char* kPatternNames[] = {"Plain", "Spotted", "Banded", "Edged"};
constexpr const char* kPatternProse[] = {"plain and unmarked",
                                         "marked by a large pale spot on either side",
                                         "crossed by two dark bands", "fringed by a pale margin"};
constexpr const char* kShapeProse[] = {"broad, rounded", "long, narrow"};
constexpr const char* kShapeNames[] = {"emperor", "hawk"};

// (x, y) is in the moth's own frame, which spans about -1 to 1.
Colour paint(const Moth& moth, float x, float y, const Colour& background) {
  if (std::hypot(x / 0.13F, y / 0.55F) < 1) return kBodies[moth.body].colour;
  const float across = std::abs(x) - 0.47F;
  const float radius = moth.shape == 0 ? std::hypot(across / 0.38F, y / 0.62F)
                                       : std::hypot(across / 0.48F, (y + 0.4F * across) / 0.3F);
  if (radius > 1) return background;
  const bool is_spot = moth.pattern == 1 && std::hypot(across, y) < 0.17F;
  const bool is_band = moth.pattern == 2 && std::abs(std::abs(across) - 0.16F) < 0.07F;
  const bool is_margin = moth.pattern == 3 && radius > 0.72F;
  return is_spot || is_margin ? Colour(.97F, .95F, .9F)
                              : kWings[moth.colour].colour * (is_band ? 0.3F : 1.F);
}

}  // namespace

std::string Moth::name() const {
  return fmt::format("{} {} {}{}", kPatternNames[pattern], kWings[colour].word,
                     body == 1 ? "fire " : "", kShapeNames[shape]);
}

std::string Moth::description() const {
  return fmt::format("The wings are {} and {}, {}. The body is {}.", kShapeProse[shape],
                     kWings[colour].word, kPatternProse[pattern], kBodies[body].word);
}

std::vector<Moth> invent_moths(int count) {
  std::vector<Moth> moths;
  moths.reserve(count);
  // 5 colours and 16 mixes of the rest have no common factor, so 80 in a row are all different.
  for (int i = 0; i < count; ++i) {
    const int rest = i * 7 % 16;
    moths.push_back({i % 5, rest % 4, rest / 4 % 2, rest / 8});
  }
  return moths;
}

Picture draw(const Moth& moth, std::mt19937& random) {
  std::uniform_real_distribution<float> jitter(-1, 1);
  const float angle = 0.25F * jitter(random);
  const float size = kPictureSide * (0.46F + 0.04F * jitter(random));
  const Eigen::Array2f centre =
      Eigen::Array2f::NullaryExpr([&] { return kPictureSide / 2.F + 3 * jitter(random); });
  const float light = 0.92F + 0.1F * jitter(random);
  const Colour background =
      Colour(.55F, .52F, .45F) + 0.1F * Colour::NullaryExpr([&] { return jitter(random); });
  Picture picture;
  for (int row = 0; row < kPictureSide; ++row) {
    for (int col = 0; col < kPictureSide; ++col) {
      const float x = (col - centre.x()) / size;
      const float y = (row - centre.y()) / size;
      const Colour colour = paint(moth, x * std::cos(angle) + y * std::sin(angle),
                                  y * std::cos(angle) - x * std::sin(angle), background);
      picture.row(row * kPictureSide + col) =
          (255 * (light * colour + 0.05F * jitter(random)).max(0).min(1)).cast<std::uint8_t>();
    }
  }
  return picture;
}

Eigen::VectorXf pixel_features(const Picture& picture) {
  constexpr int kCell = 8;
  constexpr int kCells = kPictureSide / kCell;
  Eigen::Matrix<float, kCells * kCells, 4> cells = decltype(cells)::Zero();
  for (int row = 0; row < kPictureSide; ++row) {
    for (int col = 1; col < kPictureSide; ++col) {
      const Eigen::RowVector3f here = picture.row(row * kPictureSide + col).cast<float>();
      auto cell = cells.row(row / kCell * kCells + col / kCell);
      cell.head<3>() += here;
      cell(3) += 3 * (here - picture.row(row * kPictureSide + col - 1).cast<float>()).norm();
    }
  }
  return cells.reshaped();
}

}  // namespace wac::demo
