#include "host/descriptions/language.h"

#include <gmock/gmock.h>
#include <zlib.h>

#include "host/descriptions/class_texts.h"
#include "host/io/table.h"

namespace wac {
namespace {

Language language_named(const std::string& name) {
  const std::vector<std::string> names = split_at(language_choices(), "|");
  return Language(static_cast<LanguageChoice>(std::ranges::find(names, name) - names.begin()));
}

std::vector<std::string> terms_as(const std::string& language, std::string_view text) {
  return tokenize({&text, 1}, Stemming::kSnowball, language_named(language)).terms;
}

TEST(Language, JoinsTheFormsOfAWordAndDropsStopWords) {
  for (const auto& [language, inflected, plain] :
       {std::tuple{"german", "Des Flügels, daß sie mit WEIẞEN Federn", "Flügel weiß Feder"},
        {"french", "L’aile est d'une couleur qu'il n'a pas, les ailes noires", "aile couleur noir"},
        {"italian", "dell'ala e le piume", "ala piuma"},
        {"spanish", "Las alas son de plumas negras y él", "alas pluma negro"},
        {"russian", "У него Чёрные крылья и были перья", "черный крыльями перьями"}}) {
    EXPECT_EQ(terms_as(language, inflected), terms_as(language, plain)) << language;
    EXPECT_NE(terms_as("english", inflected), terms_as("english", plain)) << language;
  }
  EXPECT_THAT(terms_as("none", "the wings"), testing::ElementsAre("the", "wings"));
}

TEST(Language, EveryChoiceReadsAText) {
  for (const std::string& name : split_at(language_choices(), "|"))
    EXPECT_EQ(terms_as(name, "zebrax 鸟").size(), 2) << name;
}

// Models of format 1 do not record their stop words.
TEST(Language, EnglishHasTheStopWordsOfTheFirstRelease) {
  std::string lines;
  for (const std::string& word : Language().stop_words) lines += word + "\n";
  EXPECT_EQ(crc32_z(0, reinterpret_cast<const Bytef*>(lines.data()), lines.size()), 0xd57d7e9bU);
}

TEST(Language, KnowsNoEnglishColoursInAnother) {
  const DescribedClasses classes{.names = {"a"}, .descriptions = {{{"una red grande"}}}};
  EXPECT_FALSE(ClassTexts(classes, Language(), Stemming::kSnowball, true).colours.isZero());
  EXPECT_TRUE(
      ClassTexts(classes, language_named("spanish"), Stemming::kSnowball, true).colours.isZero());
}

TEST(Language, NoticesTextsInAnother) {
  const std::string_view german[] = {
      "Der Vogel ist klein und hat einen roten Kopf, der sich von dem grauen Rücken abhebt."};
  const std::string_view keywords[] = {"red crown, grey back, die-straight bill, long tail"};
  EXPECT_EQ(Language().better_for(german), "german");
  EXPECT_EQ(language_named("german").better_for(german), "");
  EXPECT_EQ(language_named("none").better_for(german), "");
  EXPECT_EQ(Language().better_for(keywords), "");
  EXPECT_EQ(Language().better_for({}), "");
}

}  // namespace
}  // namespace wac
