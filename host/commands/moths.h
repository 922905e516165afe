// Invented moths: a few traits, from which both the pictures and the prose are made.
#pragma once

#include <random>
#include <string>

#include "host/core/matrix.h"

namespace wac::demo {

struct Moth {
  int colour;
  int pattern;
  int shape;
  int body;

  std::string name() const;
  std::string description() const;
};

// All different, in an order that lets any long prefix show every trait.
std::vector<Moth> invent_moths(int count);

constexpr int kPictureSide = 64;
using Picture = Eigen::Matrix<std::uint8_t, kPictureSide * kPictureSide, 3, Eigen::RowMajor>;

// One specimen, with its own pose, size, lighting and background.
Picture draw(const Moth& moth, std::mt19937& random);

// Mean colour and contrast in a grid of cells: a stand-in for a neural encoder.
Eigen::VectorXf pixel_features(const Picture& picture);

}  // namespace wac::demo
