// Which column holds what, and how the rows of two inputs are paired.
#include "host/io/class_features.h"
#include "host/io/csv_output.h"
#include "host/io/names.h"
#include "host/io/printable.h"
#include "host/io/text_file.h"
#include "tests/io/fixture.h"

namespace wac {
namespace {

using Rows = std::vector<Index>;

class ColumnTest : public FileTest, public Monitor {
 protected:
  ~ColumnTest() override { set_text_encoding("UTF-8"); }
  void warn(std::string_view message) override { warnings_ += message; }

  KeyedArray features(std::string_view text) {
    return open_keyed_array(write("x.csv", text), "", kAmpleMemory, *this);
  }
  Descriptions class_features(std::string_view text, std::string_view names = "") {
    const ClassList list = read_class_list(names.empty() ? "" : write("names.txt", names));
    return read_class_features(write("a.txt", text), list, kAmpleMemory, *this);
  }
  Names numbered(std::string_view labels, std::string_view classes) const {
    Names names = read_labels(write("y.txt", labels));
    name_numbered_labels(names, "y.txt", read_class_list(write("classes.txt", classes)));
    return names;
  }

  std::string warnings_;
};

// Empty where only the order pairs them.
Rows paired(const RowKey& images, const RowKey& labels) {
  const auto join = join_rows({{images}, "images"}, {{labels}, "labels"});
  return join ? join->rows : Rows();
}

RowKey photos(Names names) { return {RowKey::kPhoto, std::move(names)}; }
RowKey ids(Names names) { return {RowKey::kId, std::move(names)}; }

TEST_F(ColumnTest, IdsAndLabelsAreNeverFeatures) {
  for (const char* text : {"id,x,y\n7,0,1\n3,2,3\n", "x,y,Image ID\n0,1,7\n2,3,3\n",
                           "x,siteID,y,label\n0,5,1,1\n2,5,3,0\n", "Unnamed: 0,x,y\n0,0,1\n1,2,3\n",
                           "file,x,y,class\na.jpg,0,1,Jay\nb.jpg,2,3,Jay\n", "# x y\n0 1\n2 3\n"}) {
    const Array array = features(text).values;
    EXPECT_TRUE(same(array.load(), counting_matrix(2, 2))) << text;
    EXPECT_EQ(array.column_names(), (Names{"x", "y"})) << text;
  }
  EXPECT_EQ(features("ARID,HUMID\n0,1\n2,3\n").values.cols(), 2);
  EXPECT_EQ(warnings_, "");
  EXPECT_EQ(features("x,notes,y\n0,dawn,1\n2,,3\n").values.cols(), 2);
  EXPECT_THAT(warnings_, testing::HasSubstr("left out the column 'notes'"));
  EXPECT_REFUSED(features("x,y\n0,1 cm\n2,3 cm\n"), "'1 cm' is not a number");
}

TEST_F(ColumnTest, EveryFormOfClassFeaturesAgrees) {
  for (const Descriptions& read :
       {class_features(",class,x,y\n0,b,2,3\n1,a,0,1\n"), class_features("b 2 3\na 0 1\n"),
        class_features("class,habitat,x,y\nb,wood,2,3\na,wood,0,1\n"),
        class_features("  2.0e0   3.00\n  0.0e0   1.00\n", "b\na\n"),
        class_features("2 3\n0 1\n", "     1\tb\n     2\ta\n"),
        class_features("2 3\n0 1\n", "Art\nb\na\n"),
        class_features("class,x,y\nb,2,3\na,0,1\n", "a\nb\n")}) {
    EXPECT_EQ(read.names, (Names{"a", "b"}));
    EXPECT_TRUE(same(read.values, counting_matrix(2, 2)));
  }
  EXPECT_EQ(class_features("class,size,wing\na,0,1\n").columns, (Names{"size", "wing"}));
  EXPECT_REFUSED(class_features("2 3\n0 1\n", "a\n"), "has 1 names, but");
}

TEST_F(ColumnTest, AGramMatrixsHeadingsOrderItsColumns) {
  Descriptions gram =
      read_class_gram(write("k.csv", ",b,a\na,1,0\nb,3,2\n"), {}, kAmpleMemory, *this);
  align_square_gram(gram, {"a", "b"});
  EXPECT_EQ(gram.names, (Names{"a", "b"}));
  EXPECT_TRUE(same(gram.values, counting_matrix(2, 2)));
}

TEST_F(ColumnTest, NumberedLabelsTakeTheNamesOfTheirList) {
  EXPECT_EQ(numbered("1 2\n2 2\n3 1\n", "1 Blue Jay\n2 Wren\n3 Owl\n"),
            (Names{"Wren", "Wren", "Blue Jay"}));
  EXPECT_EQ(numbered("0\n1\n", "a\nb\nc\n"), (Names{"a", "b"}));
  EXPECT_EQ(numbered("3\n1\n", "a\nb\nc\n"), (Names{"c", "a"}));
  EXPECT_REFUSED(numbered("1\n2\n", "a\nb\nc\n"), "is 0 or 1");
  EXPECT_EQ(read_names(write("a.txt", "7 spot ladybird\n2 spot ladybird\n")).front(),
            "7 spot ladybird");
}

TEST_F(ColumnTest, ADoubtfulClassColumnIsChosenByItsHeading) {
  const std::string file =
      write("a.csv", "class,species,description\nInsecta,a,one\nInsecta,b,two\n");
  EXPECT_REFUSED(read_texts(file), "choose one with '" + file + ":species'");
  EXPECT_EQ(read_texts(file + ":species").names, (Names{"a", "b"}));
  for (const char* text :
       {"class,common name,text\nAves,a,one\n", "class,animal,text\nAves,a,one\nMammalia,b,two\n"})
    EXPECT_REFUSED(read_texts(write("a.csv", text)), "could both hold the classes");
  EXPECT_EQ(read_texts(write("a.csv", "class,text\nAves,one\n")).names, Names{"Aves"});
  const std::string json = write("a.jsonl", R"({"class": "Aves", "bird": "a", "text": "one"})");
  EXPECT_REFUSED(read_texts(json), "may be a rank");
  EXPECT_EQ(read_texts(json + ":bird").names, Names{"a"});
  write("a.csv", "Common name,Notes\na,one\nb,two\n");
  EXPECT_EQ(read_texts(file).names, (Names{"a", "b"}));
  write("a.csv", "Vogel,Aussehen\na,blue with a crest\nb,brown and very small\n");
  EXPECT_REFUSED(read_texts(file), "look like headings");
  EXPECT_EQ(read_texts(file + ":Vogel,Aussehen").texts[0], Names{"blue with a crest"});
  write("a.csv", "class,back,belly\na,blue,white\n");
  EXPECT_REFUSED(read_texts(file), "could both hold the texts");
  EXPECT_EQ(read_texts(file + ":class,back,belly").texts[0], Names{"blue\nwhite"});
}

TEST_F(ColumnTest, ReadsJsonLinesAndOneText) {
  const Descriptions lines = read_texts(
      write("a.jsonl",
            "{\"class\": \"b\", \"text\": \"two\"}\n\n{\"text\": \"one\", \"name\": \"a\"}\n"));
  EXPECT_EQ(lines.texts, (std::vector<Names>{{"one"}, {"two"}}));
  const std::string prose = "Small, brown and loud.\nIt cocks its tail.\n";
  const Descriptions one = read_texts(write("Wren.txt", prose));
  EXPECT_EQ(one.names, Names{"Wren"});
  EXPECT_EQ(one.texts[0], Names{prose});
  EXPECT_REFUSED(read_texts(write("list.txt", "Jay: blue\nWren: brown\n")), "one text or a table");
  EXPECT_EQ(read_texts(write("table.txt", "a\tone\nb\ttwo\n")).names, (Names{"a", "b"}));
}

TEST_F(ColumnTest, NamesAreTheSameHoweverTheyWereTyped) {
  EXPECT_EQ(read_texts(write("a.csv", "E\u0301meu,one\nWren,two\n")).names,
            (Names{"Wren", "\u00c9meu"}));
  EXPECT_EQ(NameIndex({"Cooper's sharp-shin"}).find("Cooper\u2019s sharp\u2013shin"), 0);
  const std::string file = write("a.txt", "\xc9meu\x92s\n");
  EXPECT_REFUSED(read_labels(file), "--encoding windows-1252");
  set_text_encoding("windows-1252");
  EXPECT_EQ(read_labels(file), Names{"\u00c9meu\u2019s"});
  EXPECT_EQ(read_labels(write("b.txt", "\ufeff\u00c9meu\n")), Names{"\u00c9meu"});
  EXPECT_REFUSED(set_text_encoding("klingon"), "is unknown");
}

TEST(RowJoin, PairsPathsNamesAndIds) {
  const RowKey images = photos({"birds/a/1.jpg", "birds/a/10.jpg", "birds/b/2.jpg"});
  for (const RowKey& labels :
       {photos({"2.jpg", "1.jpg", "10.jpg"}), photos({"b\\2.JPG", "a\\1.JPG", "a\\10.JPG"}),
        photos({"/data/birds/b/2.jpg", "/data/birds/a/1.jpg", "./birds/a/10.jpg"}),
        ids({"2", "1", "10"})}) {
    EXPECT_EQ(paired(images, labels), (Rows{1, 2, 0})) << labels.names[0];
  }
  EXPECT_EQ(paired(images, photos({"2.jpg", "1.jpg"})), (Rows{1, RowJoin::kMissing, 0}));
  EXPECT_EQ(paired(ids({"0", "1", "2"}), ids({"1", "2", "3"})), (Rows{0, 1, 2}));
  EXPECT_EQ(paired(photos({"a.jpg", "b.jpg"}), ids({"1", "2"})), Rows());
}

TEST(RowJoin, RefusesWhatCouldBeEither) {
  EXPECT_REFUSED(paired(photos({"a/1.jpg", "b/1.jpg"}), photos({"1.jpg"})), "more of its path");
  EXPECT_REFUSED(paired(photos({"1.jpg"}), photos({"a/1.jpg", "b/1.jpg"})), "2 different rows");
  EXPECT_REFUSED(paired(photos({"test/1.jpg"}), photos({"train/1.jpg"})), "share no name");
  EXPECT_REFUSED(paired(photos({"0.jpg", "1.jpg", "2.jpg"}), ids({"1", "2", "3"})), "count from 0");
  EXPECT_REFUSED(paired({RowKey::kIndex, {"0", "1"}}, {RowKey::kIndex, {"1", "0"}}),
                 "different orders");
}

TEST(Stack, ReadsAcrossItsParts) {
  const Matrix all = counting_matrix(7, 3);
  const Array top = Array::own(Matrix(all.topRows(2)), "top");
  const Array stack = Array::stack({top, Array::own(all, "all").select_rows({2, 3, 4, 5, 6})});
  EXPECT_TRUE(same(stack.load(), all));
  EXPECT_TRUE(same(stack.select_rows({6, 1, 2}).load(), all(Rows{6, 1, 2}, Eigen::all)));
  EXPECT_REFUSED(Array::stack({top, top.transposed()}), "has 2 columns, but top has 3");
}

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("é\x1b[2J\u009b\n\x9b"), "é\\u001b[2J\\u009b\\u000a\\udc9b");
  EXPECT_EQ(csv_cell("a\x1b\rb"), "a\\u001b\\u000db");
}

}  // namespace
}  // namespace wac
