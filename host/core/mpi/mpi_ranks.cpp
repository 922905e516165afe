// libwac_mpi.so. It is a module so that nothing else needs MPI to build or to start.
#include <mpi.h>

#include <algorithm>
#include <exception>

#include "host/core/ranks.h"

namespace wac {
namespace {

// MPI counts in int.
template <class T, class Call>
void in_pieces(std::span<T> values, Call call) {
  constexpr std::size_t kPiece = 1 << 28;
  for (std::size_t first = 0; first < values.size(); first += kPiece) {
    call(values.data() + first, static_cast<int>(std::min(kPiece, values.size() - first)));
  }
}

// An error in MPI aborts every rank, which is its default and leaves the checkpoint whole.
class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank_on_machine_);
    MPI_Comm_size(machine, &count_on_machine_);
    MPI_Comm_free(&machine);
  }

  // A rank that fails must not wait for the others; mpirun ends them when it exits.
  ~MpiRanks() override {
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int count() const override { return count_; }
  int rank_on_machine() const override { return rank_on_machine_; }
  int count_on_machine() const override { return count_on_machine_; }

  void sum(std::span<float> values) override { sum_as(values, MPI_FLOAT); }
  void sum(std::span<double> values) override { sum_as(values, MPI_DOUBLE); }
  void take_from_first(std::span<std::byte> bytes) override {
    in_pieces(bytes, [](std::byte* data, int count) {
      MPI_Bcast(data, count, MPI_BYTE, 0, MPI_COMM_WORLD);
    });
  }

 private:
  template <class Real>
  static void sum_as(std::span<Real> values, MPI_Datatype type) {
    in_pieces(values, [&](Real* data, int count) {
      MPI_Allreduce(MPI_IN_PLACE, data, count, type, MPI_SUM, MPI_COMM_WORLD);
    });
  }

  int rank_ = 0;
  int count_ = 1;
  int rank_on_machine_ = 0;
  int count_on_machine_ = 1;
};

}  // namespace
}  // namespace wac

extern "C" __attribute__((visibility("default"))) wac::Ranks* wac_open_ranks() {
  return new wac::MpiRanks;
}
