#include <gtest/gtest.h>

#include <random>

#include "host/device/cpu/cpu_backend.h"
#include "host/model/predict.h"
#include "host/model/train.h"
#include "tests/cuda/emulated_gpu.h"
#include "tests/emulation/memory.h"

namespace wac {
namespace {

TEST(Pool, BuffersThatComeAndGoKeepTheirValuesAndNeverWait) {
  controls = {};
  const auto backend = open_emulated_gpu(0, Pooling::kOn);
  const Index free_before = backend->describe().free_bytes;
  std::mt19937 random(1);
  std::vector<Buffer<float>> buffers(12);
  std::vector<float> values(buffers.size());
  for (int round = 1; round < 200; ++round) {
    const std::size_t i = random() % buffers.size();
    buffers[i] = Buffer<float>(*backend, 1 + random() % 2000, "a buffer");
    fill(*backend, buffers[i].view(), values[i] = round);
  }
  EXPECT_EQ(controls.host_waits, 0);
  for (std::size_t i = 0; i < buffers.size(); ++i)
    EXPECT_EQ(to_vector(*backend, buffers[i].view()), std::vector(buffers[i].cols, values[i]));
  buffers.clear();
  EXPECT_EQ(backend->describe().free_bytes, free_before);
}

TEST(Pool, FreesIdleMemoryRatherThanFail) {
  constexpr Index kMebibyte = 1 << 20;
  controls = {};
  controls.gpus[0].bytes_of_others = emulation::kDeviceBytes - 200 * kMebibyte;
  const auto backend = open_emulated_gpu(0, Pooling::kOn);
  backend->release(backend->allocate(100 * kMebibyte, "the first"));
  const Buffer<std::byte> larger(*backend, 150 * kMebibyte, "a larger one");
  const Buffer<std::byte> small(*backend, kMebibyte, "one with no room for a whole slab");
  EXPECT_THROW(backend->allocate(50 * kMebibyte, "too much"), std::runtime_error);
  controls = {};
}

Dataset small_dataset() {
  constexpr Index kSeen = 12;
  constexpr Index kImages = 6 * kSeen;
  std::srand(1);
  Descriptions classes{.source = "texts"};
  const Matrix means = Matrix::Random(kSeen, 16);
  for (Index c = 0; c < kSeen + 2; ++c) {
    classes.names.push_back(fmt::format("kind {}", c));
    classes.texts.push_back({fmt::format("{} {}", std::array{"red", "blue", "green", "pink"}[c % 4],
                                         std::array{"wing", "tail", "crest", "beak"}[c / 4])});
  }
  Matrix features = 0.3 * Matrix::Random(kImages, means.cols());
  std::vector<std::string> labels;
  for (Index i = 0; i < kImages; ++i) {
    features.row(i) += means.row(i % kSeen);
    labels.push_back(classes.names[i % kSeen]);
  }
  const Images images({Array::own(features, "features")}, Images::Kind::kFeatures);
  return Dataset::join({images, labels, "labels"}, {classes});
}

// The counts go into the report of --gtest_output.
TEST(Pool, ATunedFitAllocatesFewerThanFiftyTimes) {
  for (const std::string method : {"auto", "dt-kernel"}) {
    controls = {};
    const Model model = train({*open_emulated_gpu(0, Pooling::kOn)}, small_dataset(), {method});
    EXPECT_FALSE(model.tuned.values().empty());
    EXPECT_LT(controls.allocations, 50) << method;
    EXPECT_EQ(controls.live_resources, 0);
    RecordProperty(method,
                   fmt::format("{} allocations, {} waits, {} kernels, {} bytes up, {} down",
                               controls.allocations, controls.host_waits, controls.kernels_run,
                               controls.bytes_sent_to_device, controls.bytes_sent_to_host));
  }
}

TEST(Pool, ClassifyingDownloadsOnlyItsAnswers) {
  const Model model = train({*open_cpu_backend()}, small_dataset(), {"auto"});
  const Images images({Array::own(Matrix(Matrix::Random(150, 16)), "features")},
                      Images::Kind::kFeatures);
  for (const bool is_joint : {false, true}) {
    const Question question{.among = classes_among(model, "all"), .is_joint = is_joint};
    const auto answer_on = [&](Backend& backend) {
      Predictor predictor({backend}, model);
      controls.bytes_sent_to_host = controls.host_waits = 0;
      return best_classes(predictor, images, question, 0);
    };
    const std::vector<Index> expected = answer_on(*open_cpu_backend());
    EXPECT_EQ(answer_on(*open_emulated_gpu(0, Pooling::kOn)), expected);
    // A class, its score and two probabilities an image, and the shares. --joint adds a few sums.
    const Index answers = images.rows() * (8 + 4 + 8) + 4 * kOrigins;
    EXPECT_LE(controls.bytes_sent_to_host, answers + (is_joint ? 1024 : 0));
    EXPECT_LE(controls.host_waits, is_joint ? 45 : 12);
    RecordProperty(
        is_joint ? "joint" : "plain",
        fmt::format("{} waits, {} bytes down", controls.host_waits, controls.bytes_sent_to_host));
  }
}

}  // namespace
}  // namespace wac
