// Every kernel body, by launch shape. A back end compiles each entry, so a new kernel is one
// struct and one name here.
#pragma once

#include <variant>

#include "kernels/answers.h"
#include "kernels/descent.h"
#include "kernels/elementwise.h"
#include "kernels/gram.h"
#include "kernels/joint.h"
#include "kernels/pairs.h"
#include "kernels/qp.h"

namespace wac {

template <class... Bodies>
struct Catalog {
  using Variant = std::variant<Bodies...>;

  template <template <class> class... Typed>
  using InBothPrecisions = Catalog<Bodies..., Typed<float>..., Typed<double>...>;
};

template <class Real>
using PlainCopy = Copy<Real, Real>;
template <class Real>
using RbfKernel = DistanceKernel<Real, true>;
template <class Real>
using ExponentialKernel = DistanceKernel<Real, false>;

// void body(row, col)
using ElementBody = Catalog<Copy<float, double>, Copy<double, float>, StartLineSearch,
                            RefineLineSearch, ApplyShares, JointShares, JointLogits>::
    InBothPrecisions<Fill, PlainCopy, AddRidge, Blend, Hadamard, ScaleRows, RandomSigns,
                     SquaredLengths, RbfKernel, ExponentialKernel, FillCappedSimplex,
                     RegularizerGradient, PoseSvms, GatherColumns, AddInDouble, InverseLengths,
                     ScoreUnitRows, AddSignedRows>::Variant;

// Sums body(row, col), called exactly once per element
using SumBody =
    Catalog<Total>::InBothPrecisions<RowProducts, LossAlongLine, AdvancePairs, CombineDirection,
                                     AdvancePsi, DifferentiateScores>::Variant;

// void body(team, problem), run by every member of the team with the same control flow.
// Each of a team's operations is a barrier on entry and on exit, calls f exactly once per index,
// and gives every member the same result:
//   for_each(n, f)          f(i) for i < n
//   sum(n, f)               the total of f(i), in double
//   best(n, f)              Best: the largest f(i) and its lowest index; {-inf, 0} if there is none
//   compact(n, keep, emit)  emit(i, rank among those kept) where keep(i), for n <= kBlockImages
//   once(f)                 f() on one member
using TeamBody =
    Catalog<WeighImages, EstimateShares, RankClasses, CastVotes, LogSoftmax>::InBothPrecisions<
        CountPairs, CollectPairs, MovePairValues, QpBatch, ScaleToUnitLength, SumGroups>::Variant;

}  // namespace wac
