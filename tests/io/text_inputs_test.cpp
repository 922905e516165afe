#include <rapidcheck.h>

#include "host/io/array.h"
#include "host/io/class_features.h"
#include "host/io/csv_output.h"
#include "host/io/html.h"
#include "host/io/labels.h"
#include "host/io/names.h"
#include "host/io/table.h"
#include "tests/io/fixture.h"

namespace wac {
namespace {

class TextInputTest : public FileTest {
 protected:
  Descriptions features(std::string_view text) const {
    Monitor silent;
    return read_class_features(write("a.csv", text), {}, kAmpleMemory, silent);
  }
  Matrix numbers(std::string_view text) const {
    return open_array(write("a.csv", text), "", kAmpleMemory).load();
  }
  Descriptions texts(const std::string& name, std::string_view text) const {
    return read_texts(write(name, text));
  }
};

TEST_F(TextInputTest, NumbersBeyondADoubleAreZeroOrRefused) {
  EXPECT_TRUE(same(numbers("1e-400;-2,5e-1\n-1e-999;2,5\n"), Matrix{{0, -0.25}, {0, 2.5}}));
  EXPECT_REFUSED(numbers("1,2\n3,-1e400\n"), "'-1e400' is infinite");
}

TEST_F(TextInputTest, SpreadsheetFormsGiveTheCleanResult) {
  const std::u16string utf16 = u"\ufeffclass\tx\ty\r\nb\t1.5\t-2\r\né\t0.25\t3\r\n";
  for (const std::string& text :
       Names{"é,0.25,3\nb,1.5,-2", "\ufeffclass,x,y\r\nb,1.5,-2\r\né,0.25,3\r\n",
             "class,x,y\rb,1.5,-2\ré,0.25,3\r", bytes_of(utf16.data(), std::ssize(utf16)),
             "b;1,5;-2\né;0,25;3\n", "x,y,Species\n1.5,-2,b\n0.25,3,é\n",
             "sep=;\nArt;x;y\nb;1,5;-2\né;0,25;3\n",
             "\"class\",\"x\",\"y\"\n\"b\",\"1,5\",\"-2\"\n\"é\",\"0,25\",\"3\"\n",
             "Birds, 2024;;;;\n;;;;\nclass;x;y;;\nb;1,5;-2;;\n\né;0,25;3;;\n;;;;\n",
             "Birds\nby the club\n\nclass, x, y\nb , 1.5, \u22122\né\u00a0, 2.5E-1, +3\n",
             ",0,1\nb,1.5,-2\né,0.25,3\n"}) {
    SCOPED_TRACE(text);
    const Descriptions read = features(text);
    EXPECT_EQ(read.names, (Names{"b", "é"}));
    EXPECT_TRUE(same(read.values, Matrix{{1.5, -2}, {0.25, 3}}));
  }
}

TEST_F(TextInputTest, DoubtfulTablesAreRefusedByPlace) {
  EXPECT_REFUSED(features("a\t1,234\nb\t2,000\n"), "line 1, column 2: '1,234' is ambiguous");
  EXPECT_REFUSED(features("a;1.234\nb;2\n"), "ambiguous");
  EXPECT_REFUSED(features("a;1,5\nb;2.5\n"), "mix decimal points and commas");
  EXPECT_REFUSED(features("a,1,2\n\nb,x,4\n"), "a.csv, line 3, column 2: 'x' is not a number");
  EXPECT_REFUSED(features("a,NaN,NaN\nb,3,4\n"), "line 1, column 2: 'NaN' is NaN");
  EXPECT_REFUSED(features("a,1,2\nb,,4\n"), "line 2, column 2: the number is missing");
  EXPECT_REFUSED(features("a,1\nb,3,4\n"), "line 2: there are 3 cells, but line 1 has 2");
  EXPECT_REFUSED(features("a,1\nclass,x,y\nb,3\n"), "there are 3 cells");
  EXPECT_REFUSED(features("a,1\na,2\n"), "'a' twice");
  EXPECT_REFUSED(features("a,1\n\"b,2\n"), "line 2, column 1: a quotation mark");
  EXPECT_REFUSED(features("a,1\nb\xe9,2\n"), "line 2, column 2: the byte 0xE9 is not valid UTF-8");
  EXPECT_REFUSED(features("a,1\nb,2\nTotal,3\n"), "line 3, column 1: 'Total' looks like a summary");
  EXPECT_REFUSED(features("0.5,1\n2,2\n"), "'0.5' is a number where a class name belongs");
  EXPECT_REFUSED(features("\n\n"), "is empty");
  EXPECT_REFUSED(open_array(write("a.csv", "1,2\n3,4\n"), "", 4), "must be read whole");
}

TEST_F(TextInputTest, FeatureTablesLoseTheirHeadersAndRowNames) {
  for (const char* text :
       {"0,1\n2,3\n", "x,y\n0,1\n2,3\n", ",0,1\n0,0,1\n1,2,3\n", "a.jpg,0,1\nb.jpg,2,3\n"}) {
    EXPECT_TRUE(same(numbers(text), counting_matrix(2, 2))) << text;
  }
  EXPECT_TRUE(same(numbers("0,1,2,3\n5,6,7,8\n"), Matrix{{5, 6, 7, 8}}));
}

TEST_F(TextInputTest, ReadsLabelLists) {
  EXPECT_EQ(read_labels(write("a.txt", "tench, Tinca\r\n\r\n b \r\n")),
            (Names{"tench, Tinca", "b"}));
  EXPECT_EQ(read_labels(write("a.txt", "3.0\n1.000e+01\n007\n")), (Names{"3", "10", "007"}));
  EXPECT_EQ(read_labels(write("a.txt", "1.0\n1.1\n")), (Names{"1.0", "1.1"}));
  EXPECT_EQ(read_labels(write("a.csv", "Birds\nLabel\na\nb\n")), (Names{"a", "b"}));
  EXPECT_EQ(read_label_list(write("a.csv", "Art\na\nb\n"), 2).labels, (Names{"a", "b"}));
  EXPECT_EQ(read_label_list(write("a.csv", "a\na\nb\n"), 2).labels, (Names{"a", "a", "b"}));
  EXPECT_EQ(read_labels(write("a.csv", "image,class\n1.jpg,a\n2.jpg,b\n")), (Names{"a", "b"}));
  EXPECT_EQ(read_labels(path("a.csv") + ":image"), (Names{"1.jpg", "2.jpg"}));
  EXPECT_EQ(read_labels(write("12:00.txt", "a\n")), Names{"a"});
  EXPECT_EQ(read_names(write("a.txt", "species\nb\na\nb\n")), (Names{"b", "a"}));
  EXPECT_EQ(read_labels(write("a.csv", "1.jpg,a\n")), Names{"a"});
  EXPECT_REFUSED(read_labels(write("a.csv", "x,a\n")), "line 1, column 2");
  EXPECT_REFUSED(read_labels(write("a.csv", "name,class\nx,a\n")), "could both hold the classes");
}

TEST_F(TextInputTest, ReadsGroups) {
  const auto groups = read_groups(write("a.csv", "family;species\ngulls;a\nterns;b\n"));
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[1].name + " " + groups[1].group, "b terns");
  EXPECT_REFUSED(read_groups(write("a.csv", "a,x\na,y\n")), "both line 1 and line 2");
  EXPECT_REFUSED(read_groups(write("a.csv", "a,x\nb,\n")), "the group is missing");
}

TEST_F(TextInputTest, EveryFormOfTextsAgrees) {
  write("guide/b/1.txt", "two; or so");
  write("guide/b/2.txt", "three,\r\n\"four\"");
  write("guide/a.TXT", "\xef\xbb\xbfone");
  for (const char* litter : {".DS_Store", "._a.txt", "Thumbs.db", "__MACOSX/a.txt", "a.docx"}) {
    write(std::string("guide/") + litter, "\xff");
  }
  for (const Descriptions& read :
       {read_texts(path("guide")),
        texts("a.csv", "b,two; or so\na,one\nb,\"three,\n\"\"four\"\"\"\n"),
        texts("a.csv",
              "Guide;;\nid;Description;Species\n1;one;a\n2;\"two; or "
              "so\";b\n3;\"three,\r\n\"\"four\"\"\";b\n"),
        texts("a.json", R"({"b": ["two; or so", "three,\n\"four\""], "a": "one"})"),
        texts("a.json",
              R"([{"class": "b", "text": "two; or so"}, {"name": "a", "description": "one"},
                               {"class": "b", "text": "three,\n\"four\""}])")}) {
    EXPECT_EQ(read.names, (Names{"a", "b"}));
    EXPECT_EQ(read.texts, (std::vector<Names>{{"one"}, {"two; or so", "three,\n\"four\""}}));
    EXPECT_EQ(read.select({1, 0}).texts.back(), Names{"one"});
  }
}

TEST_F(TextInputTest, RefusesDuplicateEmptyAndMalformedTexts) {
  write("guide/a.txt", " \n");
  write("guide/b.txt", "one");
  EXPECT_EQ(classes_with_empty_texts(read_texts(path("guide"))), Names{"a"});
  write("guide/c.pdf", "");
  EXPECT_REFUSED(read_texts(path("guide")), "c.pdf is not plain text");
  write("guide/b/1.txt", "two");
  EXPECT_REFUSED(read_texts(path("guide")), "'b' twice");
  EXPECT_EQ(classes_with_empty_texts(texts("a.csv", "a,\nb,one\n")), Names{"a"});
  EXPECT_REFUSED(texts("a.csv", "a,one\nb,two, three\n"), "line 2, column 3");
  EXPECT_REFUSED(texts("a.json", R"({"a": "one", "a": "two"})"), "'a' twice");
  EXPECT_REFUSED(texts("a.json", R"({"a": 1})"), "'a' must have a text");
  EXPECT_REFUSED(texts("a.json", R"([{"a": "one"}])"), "record 0");
  EXPECT_REFUSED(texts("a.json", "{\n\"a\": }"), "line 2");
}

TEST(NameIndex, MatchesAcrossCaseFormAndSeparators) {
  const NameIndex index({"Blue_Jay", "\u00c9meu", "Straße", "rose", "Rose", "013.Bobolink"});
  EXPECT_EQ(index.find("blue jay"), 0);
  EXPECT_EQ(index.find("BLUE\u00a0JAY"), 0);
  EXPECT_EQ(index.find("e\u0301meu"), 1);
  EXPECT_EQ(index.find("STRASSE"), 2);
  EXPECT_EQ(index.find("Rose"), 4);
  EXPECT_EQ(index.find("emeu"), std::nullopt);
  EXPECT_REFUSED(index.find("ROSE"), "'rose' or 'Rose'");
  EXPECT_REFUSED(index.require("Blue Jey", "no text for"),
                 "no text for 'Blue Jey'; the nearest is 'Blue_Jay'");
  EXPECT_EQ(index.nearest("Bobolink"), "013.Bobolink");
  EXPECT_EQ(NameIndex({}).nearest("a"), "");
}

TEST(Output, NamesStayText) {
  EXPECT_EQ(csv_cell("Blue Jay"), "Blue Jay");
  EXPECT_EQ(csv_cell("-1"), "-1");
  EXPECT_EQ(csv_cell("-1+A1"), "'-1+A1");
  EXPECT_EQ(csv_cell(" @a"), "' @a");
  EXPECT_EQ(csv_cell("=SUM(1,\"2\")"), "\"'=SUM(1,\"\"2\"\")\"");
  EXPECT_EQ(html_escape("<b a='&'>\""), "&lt;b a=&#39;&amp;&#39;&gt;&quot;");
}

TEST(Output, AnyCellReadsBack) {
  EXPECT_TRUE(rc::check([] {
    const std::string cell =
        "a" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a ,;\t\"\n="))) +
        "z";
    const Table table = parse_table("class,score\n" + csv_cell(cell) + ",1\n", "table");
    RC_ASSERT(table.rows.size() == 2U && table.rows[1][0] == cell && table.rows[1][1] == "1");
  }));
}

}  // namespace
}  // namespace wac
