// General matrix kernels.
#pragma once

#include "kernels/scalar.h"

namespace wac {

template <class T>
struct Fill {
  View<T> out;
  T value;
  WAC_SHARED void operator()(Index r, Index c) const { out(r, c) = value; }
};

template <class From, class To = From>
struct Copy {
  View<const From> in;
  View<To> out;
  WAC_SHARED void operator()(Index r, Index c) const { out(r, c) = static_cast<To>(in(r, c)); }
};

// out = in[:, cols]
template <class Real>
struct GatherColumns {
  View<const Real> in;
  const Index* cols;
  View<Real> out;
  WAC_SHARED void operator()(Index r, Index c) const { out(r, c) = in(r, cols[c]); }
};

template <class Real>
struct AddInDouble {
  View<const Real> in;
  View<double> total;
  WAC_SHARED void operator()(Index r, Index c) const { total(r, c) += in(r, c); }
};

// out = scale * in + ridge * I
template <class Real>
struct AddRidge {
  View<const double> in;
  double scale;
  double ridge;
  View<Real> out;
  WAC_SHARED void operator()(Index r, Index c) const {
    out(r, c) = static_cast<Real>(scale * in(r, c) + (r == c ? ridge : 0));
  }
};

// out = a_weight * a + b_weight * b
template <class Real>
struct Blend {
  Real a_weight;
  View<const Real> a;
  Real b_weight;
  View<const Real> b;
  View<Real> out;
  WAC_SHARED void operator()(Index r, Index c) const {
    out(r, c) = a_weight * a(r, c) + b_weight * b(r, c);
  }
};

// out = a * b, element by element
template <class Real>
struct Hadamard {
  View<const Real> a;
  View<const Real> b;
  View<Real> out;
  WAC_SHARED void operator()(Index r, Index c) const { out(r, c) = a(r, c) * b(r, c); }
};

// out = diag(factors) * in
template <class Real>
struct ScaleRows {
  const Real* factors;
  View<const Real> in;
  View<Real> out;
  WAC_SHARED void operator()(Index r, Index c) const { out(r, c) = factors[r] * in(r, c); }
};

template <class Real>
struct RandomSigns {
  View<Real> out;
  Index first_row;  // of `out` within the whole random matrix
  WAC_SHARED void operator()(Index r, Index c) const {
    const auto bits = scramble(scramble(static_cast<std::uint32_t>(c + 1)) +
                               static_cast<std::uint32_t>(first_row + r));
    out(r, c) = (bits & 1U) != 0 ? Real{1} : Real{-1};
  }
};

// Summed along rows: the inner product of each row of a with the same row of b.
template <class Real>
struct RowProducts {
  View<const Real> a;
  View<const Real> b;
  WAC_SHARED Sums operator()(Index r, Index c) const {
    return {static_cast<double>(a(r, c)) * b(r, c)};
  }
};

// Adds the rows members[starts[group] .. starts[group + 1]) to each group's total, in that order.
// A team takes a strip of one group's columns, and eight rows between two barriers.
template <class Real>
struct SumGroups {
  static constexpr Index kStrip = 128;

  View<const Real> rows;
  const Index* members;
  const Index* starts;
  View<double> totals;

  WAC_SHARED Index strips() const { return (rows.cols + kStrip - 1) / kStrip; }
  Index problems() const { return totals.rows * strips(); }

  template <class Team>
  WAC_SHARED void operator()(Team& team, Index problem) const {
    const Index group = problem / strips();
    const Index first = problem % strips() * kStrip;
    const Index width = rows.cols - first < kStrip ? rows.cols - first : kStrip;
    double* total = totals.row(group) + first;
    Index k = starts[group];
    const auto at = [&](Index ahead) { return rows.row(members[k + ahead]) + first; };
    for (; k + 8 <= starts[group + 1]; k += 8)
      add(team, total, width, at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7));
    for (; k < starts[group + 1]; ++k) add(team, total, width, at(0));
  }

  template <class Team, class... Rows>
  WAC_SHARED static void add(Team& team, double* total, Index width, Rows... row) {
    team.for_each(width, [=](Index c) { total[c] = (total[c] + ... + row[c]); });
  }
};

}  // namespace wac
