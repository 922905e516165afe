#include "host/descriptions/word_vectors.h"

#include <gmock/gmock.h>
#include <unistd.h>
#include <zlib.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "host/core/error.h"
#include "host/descriptions/word_vector_reader.h"

namespace wac {
namespace {

std::string binary_entry(const std::string& word, float x, float y) {
  const float values[] = {x, y};
  return word + ' ' + std::string(reinterpret_cast<const char*>(values), sizeof(values));
}

class WordVectors : public testing::Test {
 protected:
  ~WordVectors() override { std::filesystem::remove(path_); }

  Matrix sum_from_file() {
    const std::string_view texts[] = {"Red wings, red", "unknown"};
    Monitor silent;
    return sum_word_vectors(tokenize(texts, Stemming::kNone), path_, silent);
  }

  Matrix sum_from(const std::string& contents) {
    std::ofstream(path_, std::ios::binary) << contents;
    return sum_from_file();
  }

  void expect_refusal(const std::string& contents, const std::string& message) {
    EXPECT_THAT([&] { sum_from(contents); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(path_ + message)));
  }

  const std::string path_ = fmt::format("{}vectors-{}", testing::TempDir(), getpid());
  const std::string text_ = "red 3 4\nblue 1 1\nwings 0 -2e0\n";
  const Matrix sums_{{2 * 0.6, 2 * 0.8 - 1}, {0, 0}};
};

TEST_F(WordVectors, EveryFormatGivesTheSumOfUnitVectors) {
  for (const std::string& contents :
       {text_, "3 2\n" + text_, std::string("\ufeff2 2\r\nred 3 4 \r\n\r\nwings 0 -2"),
        text_ + ". . . 1 1\ncaf\xc3 1 1\nunknown 0 0\n",
        "2 2\n" + binary_entry("red", 3, 4) + binary_entry("wings", 0, -2),
        "2 2\n" + binary_entry("red", 3, 4) + "\n" + binary_entry("wings", 0, -2) + "\n"}) {
    EXPECT_TRUE(sum_from(contents).isApprox(sums_)) << contents;
  }
}

TEST_F(WordVectors, PrefersTheExactEntryAndThenTheFirstThatFolds) {
  EXPECT_TRUE(sum_from("RED 1 0\nWings 0 -1\nred 3 4\nWINGS 1 0\nred 1 0\n").isApprox(sums_));
}

TEST_F(WordVectors, ReadsPastTheEndOfItsBuffer) {
  std::string text;
  std::string binary = "200002 2\n" + binary_entry("red", 3, 4);
  for (int i = 0; i < 200000; ++i) {
    text += fmt::format("w{} 1 2\n", i);
    binary += binary_entry(fmt::format("w{}", i), i, 1);
  }
  EXPECT_TRUE(sum_from(text + text_).isApprox(sums_));
  EXPECT_TRUE(sum_from(binary + binary_entry("wings", 0, -2)).isApprox(sums_));
}

TEST_F(WordVectors, ReadsAGzippedFileUnlessItIsCutShort) {
  gzFile file = gzopen(path_.c_str(), "wb");
  gzputs(file, text_.c_str());
  gzclose(file);
  EXPECT_TRUE(sum_from_file().isApprox(sums_));
  std::filesystem::resize_file(path_, std::filesystem::file_size(path_) - 12);
  EXPECT_THROW(sum_from_file(), InputError);
}

TEST_F(WordVectors, NamesThePlaceOfAFault) {
  EXPECT_THROW(sum_from_file(), InputError);
  expect_refusal("", ", line 1: the file is empty");
  expect_refusal("1 999999999999\n", ", line 1: word vectors must have 1 to");
  expect_refusal("999999999999 2\n" + text_, ": the header promises 999999999999 words");
  expect_refusal("2 2\n" + text_, ": the header promises 2 words, but the file has 3");
  expect_refusal(text_ + "green 1", ", line 4: expected 2 numbers, found 1");
  expect_refusal("1 2\nred 1 2 3\n", ", line 2: expected 2 numbers, found 3");
  expect_refusal("red 1 0,5\n", ", line 1: value 2 is not a number");
  expect_refusal("red 1 1e99\n", ", line 1: a value is NaN or infinite");
  expect_refusal(text_ + std::string(1 << 21, 'x'), ", line 4: an entry is longer");
  expect_refusal("1 2\n" + binary_entry("red", NAN, 1), ", entry 1: a value is NaN");
  expect_refusal("2 2\n" + binary_entry("red", 3, 4) + "wings 12", ", entry 2: the file ends");
  expect_refusal("blue 1 1\n", " has a vector for none");
}

TEST(WordVectorSamples, ReadAsInGensim) {
  const std::string folder = WAC_SHARED_DATA "/formats/word-vectors/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  struct Sample {
    const char* name;
    Index words, dimensions, word_bytes;
    double sum;
  };
  // From gensim's KeyedVectors.load_word2vec_format.
  for (const Sample& sample :
       std::vector<Sample>{{"euclidean_vectors.bin", 2747, 10, 17896, 2030.2751170},
                           {"glove6B_50d_20k.w2v.bin", 20002, 50, 141332, 6914.4043573},
                           {"test_glove.txt", 76, 50, 244, 63.1637563},
                           {"word2vec_pre_kv_c", 1750, 10, 10967, -195.4087863}}) {
    SCOPED_TRACE(sample.name);
    WordVectorReader reader(folder + sample.name);
    double sum = 0;
    Index word_bytes = 0;
    while (reader.next()) {
      sum += reader.vector().cast<double>().sum();
      word_bytes += std::ssize(reader.word());
    }
    EXPECT_EQ(reader.entries_read(), sample.words);
    EXPECT_EQ(reader.dimensions(), sample.dimensions);
    EXPECT_EQ(word_bytes, sample.word_bytes);
    EXPECT_NEAR(sum, sample.sum, 1e-6);
  }
}

}  // namespace
}  // namespace wac
