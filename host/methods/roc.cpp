#include "host/methods/roc.h"

#include <algorithm>
#include <cmath>

namespace wac {

RocCounter::RocCounter(std::vector<float> positives)
    : positives_(std::move(positives)), between_(positives_.size() + 1), tied_(positives_.size()) {
  std::ranges::sort(positives_, std::greater());
}

void RocCounter::add_negative(float score) {
  const auto next = std::ranges::lower_bound(positives_, score, std::greater());
  ++(next != positives_.end() && *next == score ? tied_ : between_)[next - positives_.begin()];
  ++negatives_;
}

std::vector<Point> RocCounter::full_curve() const {
  const auto total = static_cast<double>(positives_.size());
  std::vector<Point> curve{{0, 0}};
  double passed = 0;
  for (std::size_t first = 0, end = 0; first < positives_.size(); first = end) {
    end = std::ranges::upper_bound(positives_, positives_[first], std::greater()) -
          positives_.begin();
    curve.push_back({(passed += between_[first]) / negatives_, first / total});
    curve.push_back({(passed += tied_[first]) / negatives_, end / total});
  }
  curve.push_back({1, 1});
  return curve;
}

double RocCounter::area() const {
  return positives_.empty() || negatives_ == 0 ? NAN : area_under(full_curve());
}

std::vector<Point> RocCounter::curve() const {
  return std::isnan(area()) ? std::vector<Point>() : thinned(full_curve());
}

double area_under(const std::vector<Point>& curve) {
  double area = 0;
  for (std::size_t i = 1; i < curve.size(); ++i)
    area += (curve[i].x - curve[i - 1].x) * (curve[i].y + curve[i - 1].y) / 2;
  return area;
}

std::vector<Point> thinned(const std::vector<Point>& curve) {
  constexpr std::size_t kPoints = 100;
  if (curve.size() <= kPoints) return curve;
  std::vector<Point> kept;
  for (std::size_t i = 0; i < kPoints; ++i)
    kept.push_back(curve[i * (curve.size() - 1) / (kPoints - 1)]);
  return kept;
}

}  // namespace wac
