#include "tests/photos/photo_folder.h"

namespace wac {
namespace {

using Decoding = PhotoFolder;

TEST_F(Decoding, EveryKindOfImageBecomesRgbOverWhite) {
  const auto colour = [&](const VImage& image, const char* format) {
    return features_of(file_of(image, format), mean_colour_);
  };
  const VImage orange = plain(40, 30, {200, 100, 50});
  for (const char* format :
       {".png", ".png[palette]", ".jpg", ".jpg[interlace]", ".tif", ".gif", ".webp[lossless]",
        ".avif", ".heic[bitdepth=8]", ".heic[bitdepth=10]"}) {
    EXPECT_THAT(colour(orange, format), levels({200, 100, 50}, 3)) << format;
  }
  EXPECT_THAT(colour(plain(1, 1, {90}, VIPS_INTERPRETATION_B_W), ".jpg"), levels({90, 90, 90}, 1));
  EXPECT_THAT(colour(plain(9, 9, {90, 0}, VIPS_INTERPRETATION_B_W), ".png"),
              levels({255, 255, 255}));
  EXPECT_THAT(colour(plain(40, 30, {255, 0, 0, 128}), ".png"), levels({255, 127, 127}, 2));
  EXPECT_THAT(colour(plain(40, 30, {255, 0, 0, 128}), ".heic[bitdepth=8]"),
              levels({255, 127, 127}, 4));
  EXPECT_THAT(
      colour(plain(9, 9, {65535, 32768, 0, 65535}, VIPS_INTERPRETATION_RGB16, VIPS_FORMAT_USHORT),
             ".png"),
      levels({255, 128, 0}, 1));
  EXPECT_THAT(colour(plain(9, 9, {16384}, VIPS_INTERPRETATION_GREY16, VIPS_FORMAT_USHORT), ".png"),
              levels({64, 64, 64}, 1));
  // Printer's yellow is not the screen's.
  EXPECT_THAT(colour(plain(40, 30, {0, 0, 255, 0}, VIPS_INTERPRETATION_CMYK), ".jpg"),
              levels({255, 255, 0}, 30));
}

TEST_F(Decoding, FollowsTheExifOrientationWithOrWithoutScaling) {
  const VImage black_on_left =
      plain(32, 64, {0, 0, 0}).join(plain(32, 64, {255, 255, 255}), VIPS_DIRECTION_HORIZONTAL);
  for (const int side : {8, 64}) {
    const auto corners = [&](int orientation) {
      VImage tagged = black_on_left.copy();
      tagged.set(VIPS_META_ORIENTATION, orientation);
      const auto pixels = features_of(file_of(tagged, ".jpg"), {{-1, 3, side, side}, {0, -1}});
      const int last_row = side * (side - 1);
      return std::vector{pixels[0], pixels[side - 1], pixels[last_row],
                         pixels[last_row + side - 1]};
    };
    EXPECT_THAT(corners(1), levels({0, 255, 0, 255}, 5));
    EXPECT_THAT(corners(2), levels({255, 0, 255, 0}, 5));
    EXPECT_THAT(corners(6), levels({0, 0, 255, 255}, 5));
    EXPECT_THAT(corners(8), levels({255, 255, 0, 0}, 5));
  }
}

TEST_F(Decoding, TakesTheCentreSquare) {
  const VImage framed =
      plain(100, 64, {10, 20, 30})
          .embed(100, 0, 300, 64, VImage::option()->set("extend", VIPS_EXTEND_WHITE));
  EXPECT_THAT(features_of(file_of(framed), mean_colour_), levels({10, 20, 30}, 3));
}

TEST_F(Decoding, AveragesDetailThatIsTooFine) {
  const VImage stripes =
      (VImage::xyz(203, 203)[0] % 2 == 0)
          .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_B_W));
  EXPECT_THAT(features_of(file_of(stripes), {{-1, 3, 8, 8}, {0, -1}}),
              testing::Each(testing::FloatNear(128, 20)));
}

TEST_F(Decoding, RefusesATruncatedFile) {
  for (const char* format : {".jpg", ".jpg[interlace]", ".png", ".heic[bitdepth=8]"}) {
    const std::string whole = file_of(VImage::gaussnoise(200, 200).cast(VIPS_FORMAT_UCHAR), format);
    for (const TinyEncoder& model : {mean_colour_, TinyEncoder{{-1, 3, 200, 200}}}) {
      EXPECT_THAT([&] { features_of(whole.substr(0, whole.size() * 9 / 10), model); },
                  refuses("cannot read"))
          << format;
    }
  }
}

TEST_F(Decoding, AJpegIsJudgedByItsPixelsAndNotByItsEndMarker) {
  for (const char* format : {".jpg", ".jpg[interlace]"}) {
    const std::string whole = file_of(VImage::gaussnoise(200, 200).cast(VIPS_FORMAT_UCHAR), format);
    const size_t last_scan = whole.rfind("\xff\xda");
    const std::string quirky = whole.substr(0, last_scan) + "stray" + whole.substr(last_scan);
    for (const TinyEncoder& model :
         {TinyEncoder{{-1, 3, 64, 64}}, TinyEncoder{{-1, 3, 200, 200}}}) {
      SCOPED_TRACE(format);
      const std::vector<float> expected = features_of(whole, model);
      EXPECT_EQ(features_of(whole.substr(0, whole.size() - 2), model), expected);
      EXPECT_EQ(features_of(quirky, model), expected);
      for (const std::string& cut :
           {whole.substr(0, whole.size() / 3) + "\xff\xd9",
            quirky.substr(0, quirky.size() * 3 / 4) + "\xff\xd9", whole.substr(0, last_scan)}) {
        EXPECT_THAT([&] { features_of(cut, model); }, refuses("cannot read"));
      }
    }
  }
}

TEST_F(Decoding, RefusesASizeFromTheHeaderAlone) {
  std::string jpeg = file_of(plain(8, 8, {1, 2, 3}), ".jpg[strip]");
  const std::size_t height_and_width = jpeg.find("\xff\xc0") + 5;
  jpeg.replace(height_and_width, 4, "\xea\x60\xea\x60");
  EXPECT_THAT([&] { features_of(jpeg, mean_colour_); }, refuses("60000 x 60000 pixels is over"));
  EXPECT_THAT(
      [&] {
        features_of(file_of(plain(500, 1, {1, 2, 3})), mean_colour_);
      },
      refuses("elongated"));
}

TEST_F(Decoding, AThumbnailIsASquareJpeg) {
  const std::string jpeg = thumbnail_jpeg(put("a.png", file_of(plain(90, 60, {0, 0, 0, 0}))), 32);
  EXPECT_THAT(jpeg, testing::StartsWith("\xff\xd8"));
  const VImage image = VImage::new_from_buffer(jpeg, "");
  EXPECT_EQ(std::pair(image.width(), image.height()), std::pair(32, 32));
  EXPECT_NEAR(image.avg(), 255, 1);
  EXPECT_THAT([&] { thumbnail_jpeg(put("b.png", "text"), 32); }, refuses("b.png"));
}

}  // namespace
}  // namespace wac
