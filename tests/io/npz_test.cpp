#include "host/io/npz.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <zip.h>
#include <zlib.h>

#include <csignal>
#include <random>

#include "host/core/parallel.h"
#include "host/io/atomic_file.h"
#include "host/io/labels.h"
#include "host/io/npy.h"
#include "tests/io/fixture.h"

namespace wac {
namespace {

class NpzTest : public FileTest {
 protected:
  std::string write_sample(const std::string& name) const {
    NpzWriter writer(path(name));
    writer.add("features", Array::own(values_, "values"), Element::kFloat64);
    writer.add("labels", Names{"émeu", "鳥 🐦", "x"});
    writer.add("paths", Names{"a.jpg", "b.jpg", "c.jpg"});
    writer.add("counts", std::vector<std::int64_t>{1, -2, INT64_MAX});
    writer.add_text("manifest.json", "{}");
    writer.commit();
    return path(name);
  }

  std::string write_member(int method) const {
    const std::string member =
        npy_preamble("<f8", {3, 400}) + bytes_of(values_.data(), values_.size());
    zip_t* zip = zip_open(path("a.npz").c_str(), ZIP_CREATE, nullptr);
    zip_file_add(zip, "x.npy", zip_source_buffer(zip, member.data(), member.size(), 0), 0);
    zip_set_file_compression(zip, 0, method, 0);
    zip_close(zip);
    return path("a.npz");
  }

  Index files_in_folder() const {
    return std::distance(std::filesystem::directory_iterator(path("")), {});
  }

  const Matrix values_ = counting_matrix(3, 400);
};

TEST_F(NpzTest, ReadsBackWhatWasWritten) {
  const NpzReader reader(write_sample("a.npz"));
  EXPECT_EQ(reader.names(), (Names{"features", "labels", "paths", "counts", "manifest.json"}));
  EXPECT_TRUE(reader.has("labels") && reader.has("manifest.json") && !reader.has("psi"));
  EXPECT_TRUE(same(reader.matrix<double>("features"), values_));
  EXPECT_TRUE(same(reader.matrix<float>("features").cast<double>(), values_));
  EXPECT_TRUE(same(reader.array("features").load(), values_));
  EXPECT_EQ(reader.strings("labels"), (Names{"émeu", "鳥 🐦", "x"}));
  EXPECT_THAT(reader.integers("counts"), testing::ElementsAre(1, -2, INT64_MAX));
  EXPECT_EQ(reader.text("manifest.json"), "{}");
  EXPECT_REFUSED(reader.matrix<float>("psi"), "no member 'psi.npy'");
  EXPECT_REFUSED(reader.matrix<float>("labels"), "does not hold numbers");
  write_sample("b.npz");
  EXPECT_EQ(contents("a.npz"), contents("b.npz"));
}

TEST_F(NpzTest, WritesStridedStreamedAndEmptyArrays) {
  const Matrix large = counting_matrix(2100, 1000);
  NpzWriter writer(path("a.npz"));
  writer.add("streamed", Array::own(large, "large"), Element::kFloat32);
  writer.add("no_rows", Array::own(Matrix(0, 4), "none"), Element::kFloat32);
  writer.add("no_names", Names{});
  const MatrixOf<float> singles = values_.cast<float>();
  writer.begin_rows("strided", 3, 2);
  writer.add_rows(view_of(singles).col_range(1, 2).row_range(0, 1));
  writer.add_rows(view_of(singles).col_range(1, 2).row_range(1, 0));
  writer.add_rows(view_of(singles).col_range(1, 2).row_range(1, 2));
  writer.commit();
  const NpzReader reader(path("a.npz"));
  EXPECT_TRUE(same(reader.matrix<double>("strided"), values_.middleCols(1, 2)));
  EXPECT_TRUE(same(reader.matrix<double>("streamed"), large));
  EXPECT_TRUE(same(reader.matrix<double>("no_rows"), Matrix(0, 4)));
  EXPECT_EQ(reader.strings("no_names"), Names{});
}

TEST_F(NpzTest, ServesAsFeaturesLabelsAndRowNames) {
  const std::string file = write_sample("a.npz");
  const Array features = open_array(file, "features", 0);
  EXPECT_TRUE(same(features.load(), values_));
  EXPECT_EQ(features.resident_bytes(), 0);
  EXPECT_EQ(open_array(file, "other", 0).name(), file + ":features");
  EXPECT_EQ(read_labels(file).front(), "émeu");
  EXPECT_EQ(keys_of(file + ":features").front().names.back(), "c.jpg");
  EXPECT_REFUSED(open_array(file + ":x", "", 0), "it holds features (3 x 400, float64), labels");
  EXPECT_REFUSED(open_array(file + ":labels", "", 0), "holds text");
  EXPECT_REFUSED(read_labels(file + ":features"), "one row or column");
  EXPECT_REFUSED(read_labels(file + ":counts"), "label 2");
  EXPECT_EQ(list_arrays(file).back().problem, "it is not a .npy array");
}

TEST_F(NpzTest, UnpacksADeflatedMemberOnlyWithinTheLimit) {
  write_member(ZIP_CM_DEFLATE);
  EXPECT_TRUE(same(open_array(path("a.npz"), "", kAmpleMemory).load(), values_));
  EXPECT_REFUSED(open_array(path("a.npz"), "", 1000), "must be read whole");
}

TEST_F(NpzTest, FindsAMemberPastFourGigabytes) {
  // A zip64 archive whose one member follows a hole.
  constexpr std::uint64_t kHole = std::uint64_t{5} << 30;
  constexpr std::uint32_t kSeeZip64 = 0xffffffff;
  const auto packed = [](auto... numbers) { return (bytes_of(&numbers, 1) + ...); };
  write_member(ZIP_CM_STORE);
  const std::string small = contents("a.npz");
  const std::string member = small.substr(0, small.rfind("PK\1\2"));
  const std::string entry = small.substr(member.size(), 46 + 5)
                                .replace(30, 2, packed(short{12}))
                                .replace(42, 4, packed(kSeeZip64)) +
                            packed(short{1}, short{8}, kHole);
  const std::uint64_t index_at = kHole + member.size();
  std::filesystem::resize_file(write("a.npz", ""), kHole);
  std::ofstream(path("a.npz"), std::ios::app)
      << member << entry << "PK\6\6"
      << packed(44L, short{45}, short{45}, 0L, 1L, 1L, entry.size(), index_at) << "PK\6\7"
      << packed(0, index_at + entry.size(), 1) << "PK\5\6"
      << packed(0, short{1}, short{1}, static_cast<int>(entry.size()), kSeeZip64, short{0});
  EXPECT_TRUE(same(open_array(path("a.npz"), "", 0).load(), values_));
}

TEST_F(NpzTest, ReadsAStoredMemberInAnyOrderOnSeveralThreads) {
  const Matrix large = counting_matrix(3000, 500);
  NpzWriter writer(path("a.npz"));
  writer.add("x", Array::own(large, "large"), Element::kFloat64);
  writer.add("y", Array::own(Matrix(-large), "large"), Element::kFloat64);
  writer.commit();
  const NpzReader reader(path("a.npz"));
  const Array x = reader.array("x");
  const Array y = reader.array("y");
  const ThreadLimit threads(4);
  parallel_for(400, [&](Index i) {
    const Index row = i * 1237 % 3000;
    EXPECT_TRUE(same(x.select_rows({row}).load(), large.row(row)));
    EXPECT_TRUE(same(y.select_rows({row}).load(), -large.row(row)));
  });
}

TEST_F(NpzTest, NeverMisreadsADamagedFile) {
  write_sample("a.npz");
  EXPECT_REFUSED(NpzReader{first_half("a.npz")}, "truncated");
  EXPECT_REFUSED(NpzReader{write("b.npz", "some text")}, "not a zip archive");
  const std::string whole = contents("a.npz");
  for (size_t at = 0; at < whole.size(); at += 29) {
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    const std::string refusal = refusal_of([&] {
      EXPECT_TRUE(same(NpzReader(write("b.npz", damaged)).matrix<double>("features"), values_));
    });
    if (at > 100 && at < values_.size() * sizeof(double)) {
      EXPECT_THAT(refusal, testing::HasSubstr("checksum"));
    }
  }
}

TEST_F(NpzTest, WritesASingleArray) {
  const MatrixOf<float> singles = values_.cast<float>();
  write_npy(path("a.npy"), view_of(singles));
  EXPECT_TRUE(same(open_array(path("a.npy"), "", 0).load(), values_));
  EXPECT_REFUSED(list_arrays(first_half("a.npy")), "truncated");
  EXPECT_TRUE(keys_of(path("a.npy")).empty());
}

TEST_F(NpzTest, AFullDiskLeavesTheOldFile) {
  write("a.npz", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto is_too_large =
      testing::ThrowsMessage<Failure>(testing::HasSubstr("a.npz: File too large"));
  const auto stream_rows = [&] {
    const MatrixOf<float> rows = MatrixOf<float>::Ones(1000, 1000);
    NpzWriter writer(path("a.npz"));
    writer.begin_rows("rows", 2000, 1000);
    writer.add_rows(view_of(rows));
  };
  EXPECT_THAT([&] { write_sample("a.npz"); }, is_too_large);
  EXPECT_THAT(stream_rows, is_too_large);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(contents("a.npz"), "old");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(NpzTest, AKillOrAnAbandonedWriteLeavesTheOldFile) {
  const std::string file = write("a.npz", "old");
  NpzWriter(file).add_text("a", "b");
  NpzWriter(file).begin_rows("a", 2, 2);
  EXPECT_EQ(files_in_folder(), 1);
  const pid_t child = fork();
  if (child == 0) {
    AtomicFile output(file);
    output.write("new");
    std::raise(SIGKILL);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_EQ(contents("a.npz"), "old");
}

TEST_F(NpzTest, KeepsLinksAndPermissions) {
  using std::filesystem::perms;
  std::filesystem::permissions(write("real", "old"), perms::owner_read | perms::owner_write);
  std::filesystem::create_symlink("real", path("link"));
  write_file_atomically(path("link"), "new");
  EXPECT_TRUE(std::filesystem::is_symlink(path("link")));
  EXPECT_EQ(contents("real"), "new");
  EXPECT_EQ(std::filesystem::status(path("real")).permissions(),
            perms::owner_read | perms::owner_write);
}

TEST_F(NpzTest, WritesIntoPipesAndOpenFiles) {
  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  check_writable(path("pipe"));
  for (const std::string& file : {path("pipe"), write("redirected", "")}) {
    const int descriptor = open(file.c_str(), O_RDWR | O_NONBLOCK);
    write_file_atomically(fmt::format("/dev/fd/{}", descriptor), "new");
    char received[8] = {};
    EXPECT_EQ(read(descriptor, received, sizeof(received)), 3);
    EXPECT_STREQ(received, "new");
    close(descriptor);
  }
}

TEST_F(NpzTest, ChecksAnOutputWithoutTouchingIt) {
  check_writable(path("new"));
  EXPECT_EQ(files_in_folder(), 0);
  EXPECT_REFUSED(check_writable(path("absent/new")), "absent/new: No such file");
  EXPECT_REFUSED(check_writable(path("")), "Is a directory");
  std::filesystem::create_symlink("loop", path("loop"));
  EXPECT_REFUSED(check_writable(path("loop")), "symbolic links");
}

}  // namespace
}  // namespace wac
