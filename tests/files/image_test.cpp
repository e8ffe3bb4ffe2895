// PNG and TIFF files, made and checked by libpng and libtiff themselves.
#include "support.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#ifdef TAILLOOP_HAVE_PNG
#include <png.h>
#endif
#ifdef TAILLOOP_HAVE_TIFF
#include <tiffio.h>
#endif

namespace
{

using Png = Scratch;
using Tiff = Scratch;
using Bytes = std::vector<unsigned char>;

#ifdef TAILLOOP_HAVE_PNG

// Two rows of two pixels.
std::string save_png(const std::string &path, int type, int depth, Bytes pixels,
                     int interlace = PNG_INTERLACE_NONE)
{
    FILE *file = fopen(path.c_str(), "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_color palette[4] = {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {9, 9, 9}};
    png_bytep rows[] = {pixels.data(), pixels.data() + pixels.size() / 2};
    png_init_io(png, file);
    png_set_IHDR(png, info, 2, 2, depth, type, interlace, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_gAMA(png, info, 0.7);
    if (type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, 4);
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
    png_destroy_write_struct(&png, &info);
    fclose(file);
    return path;
}

struct Picture {
    explicit Picture(const std::string &path)
    {
        image.version = PNG_IMAGE_VERSION;
        EXPECT_TRUE(png_image_begin_read_from_file(&image, path.c_str()));
        image.format = PNG_FORMAT_RGB;
        pixels.resize(size_t{3} * image.width * image.height);
        EXPECT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
    }

    Bytes at(size_t x, size_t y) const
    {
        const unsigned char *pixel = &pixels.at(3 * (y * image.width + x));
        return {pixel, pixel + 3};
    }

    png_image image = {};
    Bytes pixels;
};

TEST_F(Png, LevelsAndIndicesAreNotScaled)
{
    std::string file = path("a.png");
    for (int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
        auto read = [&](int type, int depth, const Bytes &pixels) {
            return load(save_png(file, type, depth, pixels, interlace)).values;
        };
        EXPECT_EQ(read(PNG_COLOR_TYPE_GRAY, 1, {0x80, 0x40}), (Values{1, 0, 0, 1}));
        EXPECT_EQ(read(PNG_COLOR_TYPE_GRAY, 8, {0, 85, 170, 255}), (Values{0, 85, 170, 255}));
        EXPECT_EQ(read(PNG_COLOR_TYPE_GRAY, 16, {1, 0, 0, 1, 255, 255, 0, 0}), (Values{256, 1, 65535, 0}));
        EXPECT_EQ(read(PNG_COLOR_TYPE_GRAY_ALPHA, 8, {1, 9, 2, 9, 3, 0, 4, 9}), (Values{1, 2, 3, 4}));
        EXPECT_EQ(read(PNG_COLOR_TYPE_PALETTE, 2, {0xe0, 0x40}), (Values{3, 2, 1, 0}));
        EXPECT_EQ(read(PNG_COLOR_TYPE_RGB, 8, {1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4}), (Values{1, 2, 3, 4}));
        EXPECT_EQ(read(PNG_COLOR_TYPE_RGB_ALPHA, 16, Bytes(32, 1)), Values(4, 257));
    }
}

TEST_F(Png, ColourAndTruncationAreRefused)
{
    std::string file = save_png(path("a.png"), PNG_COLOR_TYPE_RGB, 8, {1, 1, 1, 2, 2, 2, 3, 3, 9, 4, 4, 4});
    EXPECT_TRUE(mentions(load(file).message, "in colour (its channels differ at x = 0, y = 1)"));
    std::string whole = contents(save_png(file, PNG_COLOR_TYPE_GRAY, 8, {1, 2, 3, 4}));
    for (size_t length = 0; length < whole.size(); length++)
        EXPECT_EQ(load(save("b.png", whole.substr(0, length))).kind, TL_ERROR_ARGUMENT) << length;
}

TEST_F(Png, ColourMapShowsTheMiddleSliceWithTheFirstRowOnTop)
{
    Values values = {7, 7, 7, 7, 0, 1, NAN, 0, 9, 9, 9, 9};
    grid_output output = {{3, {2, 2, 3}, false, values.data()}, {1, 1, 1}, "u", 0, nullptr};
    ASSERT_TRUE(grid_write(path("u.png").c_str(), &output));
    Picture picture(path("u.png"));
    EXPECT_EQ(picture.at(200, 200), (Bytes{68, 1, 84}));
    EXPECT_EQ(picture.at(600, 200), (Bytes{253, 231, 37}));
    EXPECT_EQ(picture.at(200, 600), (Bytes{200, 200, 200}));
}

TEST_F(Png, GeometricDecayIsAStraightLineInTheHistory)
{
    Values iterations = {0, 1, 2}, values = {1, 1e-4, 1e-8};
    history_output history = {3, iterations.data(), values.data(), "title", "residual"};
    ASSERT_TRUE(history_write(path("h.png").c_str(), &history));
    Picture picture(path("h.png"));
    EXPECT_EQ(picture.at(100 + 320, 60 + 200), (Bytes{0, 114, 178}));
    EXPECT_EQ(picture.at(100 + 160, 60 + 102), (Bytes{0, 114, 178}));
}

TEST_F(Png, ExtremeValuesAreDrawn)
{
    const Values pairs[] = {
        {0, 0},           {NAN, INFINITY},        {-DBL_MAX, DBL_MAX}, {DBL_MAX, DBL_MAX}, {0, DBL_TRUE_MIN},
        {1, 1 + 0x1p-52}, {DBL_TRUE_MIN, DBL_MAX}};
    for (Values values : pairs) {
        grid_output output = {{2, {2, 1, 1}, false, values.data()}, {1e300, 1e-300, 1}, "\xff~", 0, nullptr};
        plot_series series = {"name", 2, values.data(), values.data()};
        line_plot plot = {nullptr, {"x", false, false, true}, {"y", true, false, false}, &series, 1};
        ASSERT_TRUE(grid_write(path("u.png").c_str(), &output));
        ASSERT_TRUE(plot_write(path("p.png").c_str(), &plot));
        EXPECT_GT(Picture(path("u.png")).image.width, 640U);
        EXPECT_GT(Picture(path("p.png")).image.width, 640U);
    }
}

#else

TEST_F(Png, ABuildWithoutTheLibrarySaysSo)
{
    EXPECT_TRUE(mentions(load(save("a.png", "\x89PNG")).message, "no PNG support"));
    ASSERT_FALSE(grid_probe(path("u.png").c_str(), 2));
    EXPECT_TRUE(mentions(tl_error(), "no PNG support"));
}

#endif
#ifdef TAILLOOP_HAVE_TIFF

struct Stack {
    const char *mode = "wl";
    uint32_t tile = 0;
    uint16_t channels = 1;
    bool planar = false;
    int tint = 0; // added to each channel after the first
    const char *description = "";
};

constexpr uint32_t WIDTH = 19, HEIGHT = 17, PAGES = 3, STRIP_ROWS = 5;

void write_block(TIFF *tiff, const Stack &stack, uint32_t left, uint32_t top, uint32_t z, uint16_t plane)
{
    uint32_t width = stack.tile ? stack.tile : WIDTH;
    uint32_t height = stack.tile ? stack.tile : std::min(STRIP_ROWS, HEIGHT - top);
    std::vector<int16_t> block;
    for (uint32_t i = 0; i < width * height; i++)
        for (int channel = 0; channel < (stack.planar ? 1 : stack.channels); channel++) {
            int index = static_cast<int>((z * HEIGHT + top + i / width) * WIDTH + left + i % width);
            block.push_back(static_cast<int16_t>(index - 500 + (channel + plane) * stack.tint));
        }
    if (stack.tile)
        TIFFWriteTile(tiff, block.data(), left, top, 0, plane);
    else
        TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block.data(),
                              static_cast<tmsize_t>(2 * block.size()));
}

// The values count up from -500.
std::string save_tiff(const std::string &path, const Stack &stack)
{
    TIFF *tiff = TIFFOpen(path.c_str(), stack.mode);
    std::vector<std::pair<uint32_t, uint32_t>> tags = {
        {TIFFTAG_IMAGEWIDTH, WIDTH},
        {TIFFTAG_IMAGELENGTH, HEIGHT},
        {TIFFTAG_BITSPERSAMPLE, 16},
        {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT},
        {TIFFTAG_SAMPLESPERPIXEL, stack.channels},
        {TIFFTAG_PHOTOMETRIC, stack.channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK},
        {TIFFTAG_PLANARCONFIG, stack.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
        {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
        {stack.tile ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, stack.tile ? stack.tile : STRIP_ROWS}};
    if (stack.tile)
        tags.emplace_back(TIFFTAG_TILEWIDTH, stack.tile);
    for (uint32_t z = 0; z < PAGES; z++) {
        for (auto [tag, value] : tags)
            TIFFSetField(tiff, tag, value);
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, stack.description);
        uint16_t planes = stack.planar ? stack.channels : 1;
        for (uint16_t plane = 0; plane < planes; plane++)
            for (uint32_t top = 0; top < HEIGHT; top += stack.tile ? stack.tile : STRIP_ROWS)
                for (uint32_t left = 0; left < WIDTH; left += stack.tile ? stack.tile : WIDTH)
                    write_block(tiff, stack, left, top, z, plane);
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    return path;
}

TEST_F(Tiff, EveryLayoutGivesTheSameStack)
{
    Values expected(size_t{WIDTH} * HEIGHT * PAGES);
    std::iota(expected.begin(), expected.end(), -500);
    for (const char *mode : {"wl", "wb", "wl8", "wb8"})
        for (const Stack &stack :
             {Stack{mode}, Stack{mode, 16}, Stack{mode, 0, 3}, Stack{mode, 16, 3, true}}) {
            Loaded grid = load(save_tiff(path("a.tif"), stack));
            EXPECT_EQ(grid.size, (Sizes{WIDTH, HEIGHT, PAGES})) << grid.message;
            EXPECT_EQ(grid.values, expected);
        }
}

TEST_F(Tiff, ColourAndMissingImagesAreRefused)
{
    auto message = [&](const Stack &stack) { return load(save_tiff(path("a.tif"), stack)).message; };
    EXPECT_TRUE(mentions(message({"w", 0, 3, false, 1}), "in colour"));
    EXPECT_TRUE(mentions(message({"w", 0, 3, true, 1}), "in colour"));
    EXPECT_TRUE(mentions(message({"w", 0, 1, false, 0, "ImageJ=1.5\nslices=9\n"}), "claims 9 images"));
    EXPECT_TRUE(mentions(message({"w", 0, 1, false, 0, "{\"shape\": [9, 17, 19]}"}), "claims 9 images"));
    EXPECT_TRUE(mentions(message({"w", 0, 1, false, 0, "{\"shape\": [2, 2, 17, 19]}"}), "hyperstack"));
    EXPECT_EQ(message({"w", 0, 1, false, 0, "{\"shape\": [1, 3, 17, 19, 1]}"}), "");
    EXPECT_TRUE(mentions(message({"w", 0, 1, false, 0, "ImageJ=1.5\nchannels=3\nslices=2\n"}), "hyperstack"));
}

TEST_F(Tiff, AStackCutShortDoesNotPassForAThinnerOne)
{
    std::string whole = contents(save_tiff(path("a.tif"), {}));
    for (size_t length = 0; length < whole.size(); length += 3) {
        Loaded grid = load(save("b.tif", whole.substr(0, length)));
        EXPECT_TRUE(grid.kind == TL_ERROR_ARGUMENT || grid.values == load(path("a.tif")).values) << length;
    }
}

TEST(TiffFromOtherPrograms, TheElectrodeHasItsPublishedPoreFraction)
{
    const char *data = std::getenv("TAILLOOP_TEST_DATA");
    if (!data || !*data)
        GTEST_SKIP() << "TAILLOOP_TEST_DATA is not set";
    Loaded grid = load(std::string(data) + "/electrode.tiff");
    EXPECT_EQ(grid.size, (Sizes{256, 256, 256}));
    EXPECT_NEAR(static_cast<double>(std::count(grid.values.begin(), grid.values.end(), 0.0)) / 0x1p24,
                0.449917, 1e-6);
}

#else

TEST_F(Tiff, ABuildWithoutTheLibrarySaysSo)
{
    EXPECT_TRUE(mentions(load(save("a.tif", std::string("II*\0", 4))).message, "no TIFF support"));
}

#endif

} // namespace
