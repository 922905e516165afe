#include "cuda/launches.h"
#include "cuda/team.cuh"

namespace wac::gpu {
namespace {

// Rows are split among warps until there are this many, a few times what the largest GPU holds.
constexpr Index kMostParts = 1 << 15;
// A warp's share of a row must repay the reduction over its lanes.
constexpr Index kTermsPerPart = 8 * kWarp;
// Later passes have little to add up, so fewer launches matter more than more warps.
constexpr Index kSumsPerPart = 32 * kWarp;

// Warp r * parts + k sums every parts-th run of 32 columns of row r, from run k on.
template <class Body>
__global__ void sum_kernel(Index rows, Index cols, Index parts, const __grid_constant__ Body body,
                           Sums* out) {
  const Index warp = Index{blockIdx.x} * blockDim.y + threadIdx.y;
  const Index r = warp / parts;
  if (r >= rows) return;
  Sums own;
  for (Index c = warp % parts * kWarp + threadIdx.x; c < cols; c += parts * kWarp) {
    const Sums term = body(r, c);
    own = {own.first + term.first, own.second + term.second, own.third + term.third};
  }
  const Sums total{combine_lanes(own.first), combine_lanes(own.second), combine_lanes(own.third)};
  if (threadIdx.x == 0) out[warp] = total;
}

// Leaves each row's sum in `totals` or, if it splits the rows, their parts in `spare`.
template <class Body>
View<const Sums> sum_pass(cudaStream_t stream, Index rows, Index cols, Index cols_per_part,
                          const Body& body, Sums* spare, Sums* totals) {
  constexpr Index kBlockWarps = kBlockThreads / kWarp;
  const Index parts =
      std::max<Index>(1, std::min(groups_of(cols_per_part, cols), kMostParts / rows));
  Sums* out = parts == 1 ? totals : spare;
  launch(stream, extent(groups_of(kBlockWarps, rows * parts)), extent(kWarp, kBlockWarps),
         sum_kernel<Body>, rows, cols, parts, body, out);
  return {out, rows, parts, parts};
}

template <class Body>
__global__ void __launch_bounds__(kLargestTeam, 1) team_kernel(const __grid_constant__ Body body) {
  BlockTeam team;
  body(team, Index{blockIdx.x});
}

// Many short problems: the smallest block that can still fill a multiprocessor.
template <class Body>
Index team_size(const Body& /*body*/) {
  return 2 * kWarp;
}

// Few long problems: the latency of one step is what counts.
template <class Real>
Index team_size(const QpBatch<Real>& batch) {
  constexpr Index kVariablesPerMember = 4;
  return std::clamp<Index>(power_of_two_from(batch.hessian.rows / kVariablesPerMember), kWarp,
                           kLargestTeam);
}

Index team_size(const EstimateShares& /*body*/) { return kLargestTeam; }

}  // namespace

Launches::Launches(cudaStream_t stream)
    : stream_(stream),
      partial_sums_(allocate_on_device(2 * kMostParts * sizeof(Sums), "partial sums")) {}

void Launches::for_each(Index rows, Index cols, const ElementBody& any_body) {
  std::visit([&](const auto& body) { launch_elements(stream_, rows, cols, body); }, any_body);
}

void Launches::sum_rows(Index rows, Index cols, const SumBody& any_body, Sums* totals) {
  if (rows == 0) return;
  Sums* used = reinterpret_cast<Sums*>(partial_sums_.get());
  Sums* spare = used + kMostParts;
  View<const Sums> parts = std::visit(
      [&](const auto& body) {
        return sum_pass(stream_, rows, cols, kTermsPerPart, body, used, totals);
      },
      any_body);
  for (; parts.cols > 1; std::swap(used, spare)) {
    parts = sum_pass(stream_, rows, parts.cols, kSumsPerPart, parts, spare, totals);
  }
}

void Launches::for_each_team(Index problems, const TeamBody& any_body) {
  if (problems == 0) return;
  std::visit(
      [&]<class Body>(const Body& body) {
        launch(stream_, extent(problems), extent(team_size(body)), team_kernel<Body>, body);
      },
      any_body);
}

}  // namespace wac::gpu
