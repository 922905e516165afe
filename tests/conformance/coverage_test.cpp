// A body that no case runs would reach a GPU untested.
#include <set>

#include "host/device/cpu/cpu_backend.h"
#include "tests/conformance/suite.h"

namespace wac {
namespace {

template <class... Bodies>
std::set<std::string> names_in(const std::variant<Bodies...>& /*catalog*/) {
  return {testing::internal::GetTypeName<Bodies>()...};
}

// The CPU back end, crossing off each body that it runs.
class Checklist final : public Backend {
 public:
  Checklist() {
    unused.merge(names_in(ElementBody{}));
    unused.merge(names_in(SumBody{}));
    unused.merge(names_in(TeamBody{}));
  }

  void for_each(Index rows, Index cols, const ElementBody& body) override {
    cpu_->for_each(rows, cols, cross_off(body));
  }
  void sum_rows(Index rows, Index cols, const SumBody& body, Sums* totals) override {
    cpu_->sum_rows(rows, cols, cross_off(body), totals);
  }
  void for_each_team(Index problems, const TeamBody& body) override {
    cpu_->for_each_team(problems, cross_off(body));
  }

  DeviceDescription describe() override { return cpu_->describe(); }
  void* allocate(Index bytes, const char* label) override { return cpu_->allocate(bytes, label); }
  void release(void* memory) noexcept override { cpu_->release(memory); }
  void upload(In<std::byte> from, View<std::byte> to) override { cpu_->upload(from, to); }
  void download(In<std::byte> from, View<std::byte> to) override { cpu_->download(from, to); }
  void wait() override { cpu_->wait(); }
  void exclusive_scan(Index* values, Index count, Index start) override {
    cpu_->exclusive_scan(values, count, start);
  }
  void eigendecompose(View<double> matrix, double* eigenvalues) override {
    cpu_->eigendecompose(matrix, eigenvalues);
  }

  std::set<std::string> unused;

 private:
  template <class Variant>
  const Variant& cross_off(const Variant& body) {
    std::visit(
        [&]<class Body>(const Body&) { unused.erase(testing::internal::GetTypeName<Body>()); },
        body);
    return body;
  }

  Algebra<float>& single_precision() override { return cpu_->algebra<float>(); }
  Algebra<double>& double_precision() override { return cpu_->algebra<double>(); }

  std::unique_ptr<Backend> cpu_ = open_cpu_backend();
};

TEST(Suite, RunsEveryBodyInTheCatalog) {
  Checklist checklist;
  for (const ConformanceCase& one : conformance_cases()) one.run(checklist);
  for (const std::string& name : checklist.unused) {
    ADD_FAILURE() << name << " needs a case in host/solvers/conformance";
  }
}

}  // namespace
}  // namespace wac
