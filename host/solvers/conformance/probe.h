// What the cases are made of: device matrices that check themselves against a formula.
#pragma once

#include <functional>
#include <limits>
#include <string_view>

#include "host/device/buffer.h"
#include "host/solvers/conformance/conformance.h"

namespace wac::conformance {

using Cases = std::vector<ConformanceCase>;
using Formula = std::function<double(Index row, Index col)>;

struct Shape {
  Index rows;
  Index cols;
};

// Empty, single, odd, thin, and large enough for several blocks or tasks.
constexpr Shape kShapes[] = {{0, 5}, {4, 0}, {1, 1}, {7, 13}, {301, 1}, {1, 2311}, {37, 531}};

// What a few roundings can do to a value of order one.
template <class Real>
constexpr double kRounding = 32 * std::numeric_limits<Real>::epsilon();

// Fixed pseudo-random values in [-1, 1) that a float holds exactly.
Formula noise(int seed);
Formula constant(double value);
// NaN, for outputs that must not be read.
Formula unset();

void expect(bool holds, std::string_view claim);
// The tolerance is relative for values beyond 1. NaN matches only NaN.
void expect_close(double actual, double expected, double tolerance, std::string_view what,
                  Index row = 0, Index col = 0);

// Runs sum_rows and compares each row with a plain sum of `term`.
void expect_sums(Backend& backend, Shape shape, const SumBody& body,
                 const std::function<Sums(Index row, Index col)>& term, double tolerance);

void add_in_both_precisions(Cases& cases, const std::string& name, void (*single)(Backend&),
                            void (*twice)(Backend&));

// A device matrix with padded rows. Reading it also checks that the padding is untouched.
template <class T>
class Probe : public View<T> {
 public:
  Probe(Backend& backend, Shape shape, const Formula& initial);

  // The values as they are now.
  Formula read() const;
  void expect(std::string_view what, const Formula& expected, double tolerance = 0) const;

 private:
  Backend& backend_;
  Buffer<T> padded_;
};

}  // namespace wac::conformance
