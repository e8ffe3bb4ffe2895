// .npy files and text grids.
#include "support.h"

#include <cmath>
#include <numeric>
#include <sys/stat.h>

using namespace std::string_literals;

namespace
{

std::string npy(const std::string &header, const std::string &data, char version = 1)
{
    std::string length = {static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
    length.resize(version == 1 ? 2 : 4);
    return "\x93NUMPY"s + version + '\0' + length + header + data;
}

std::string header(const std::string &type, const std::string &shape, const std::string &fortran = "False")
{
    return "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
}

std::string utf16(const std::u16string &text, bool big_endian)
{
    std::string bytes;
    for (char16_t unit : text) {
        bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
        bytes += static_cast<char>(big_endian ? unit : unit >> 8);
    }
    return bytes;
}

using Npy = Scratch;
using Text = Scratch;
using AnyFile = Scratch;

TEST_F(Npy, ReadsEveryTypeInBothByteOrdersAndEveryVersion)
{
    const struct {
        std::string type, big_endian_bytes;
        double value;
    } cases[] = {{"b1", "\x02", 1},
                 {"i1", "\x80", -128},
                 {"u1", "\xff", 255},
                 {"i2", "\xff\xfe", -2},
                 {"u2", "\xff\xfe", 65534},
                 {"i4", "\x80\0\0\x01"s, -2147483647},
                 {"u4", "\x80\0\0\x01"s, 2147483649},
                 {"i8", "\xff\xff\xff\xfe\0\0\0\0"s, -8589934592},
                 {"u8", "\x80\0\0\0\0\0\0\0"s, 0x1p63},
                 {"f2", "\xc1\0"s, -2.5},
                 {"f2", "\0\x01"s, 0x1p-24},
                 {"f2", "\x7b\xff", 65504},
                 {"f2", "\x7c\0"s, INFINITY},
                 {"f4", "\x3f\xc0\0\0"s, 1.5},
                 {"f8", "\xbf\xd0\0\0\0\0\0\0"s, -0.25}};
    for (const auto &[type, big, value] : cases)
        for (char version = 1; version <= 3; version++) {
            std::string little(big.rbegin(), big.rend());
            EXPECT_EQ(load(save("a.npy", npy(header(">" + type, "(1,)"), big, version))).values,
                      Values{value})
                << type;
            EXPECT_EQ(load(save("a.npy", npy(header("<" + type, "(1,)"), little, version))).values,
                      Values{value})
                << type;
        }
}

TEST_F(Npy, FortranOrderIsTransposedAcrossReadChunks)
{
    const size_t nx = 37, ny = 41, nz = 43;
    auto level = [](size_t x, size_t y, size_t z) { return (x + 3 * y + 7 * z) % 127; };
    std::string data;
    Values expected;
    for (size_t i = 0; i < nx * ny * nz; i++) {
        data += static_cast<char>(level(i / nz / ny, i / nz % ny, i % nz));
        expected.push_back(static_cast<double>(level(i % nx, i / nx % ny, i / nx / ny)));
    }
    Loaded grid = load(save("a.npy", npy(header("|u1", "(43, 41, 37)", "True"), data)));
    EXPECT_EQ(grid.size, (Sizes{nx, ny, nz}));
    EXPECT_EQ(grid.values, expected);
    EXPECT_EQ(load(save("a.npy", npy(header("|u1", "(2, 3)", "True"), "\1\4\2\5\3\6"))).values,
              (Values{1, 2, 3, 4, 5, 6}));
}

TEST_F(Npy, RefusalsNameTheCause)
{
    const std::pair<std::string, std::string> cases[] = {
        {npy(header("<c16", "(1,)"), ""), "complex numbers ('<c16')"},
        {npy(header("|O", "(1,)"), ""), "Python objects"},
        {npy(header("<f16", "(1,)"), ""), "'<f16'"},
        {npy(header("", "(1,)"), ""), "unsupported type"},
        {npy("{'descr': [('a', '<f8')]}", ""), "records"},
        {npy(header("<f8", "(2, 2, 2, 2)"), "12345678"), "more than 3 dimensions"},
        {npy(header("<f8", "(0, 3)"), ""), "no values"},
        {npy(header("<f8", "(-1, 3)"), ""), "expected a length"},
        {npy(header("<f8", "(2, 3)"), "12345678"), "claims 3x2 values in 48 bytes, and 8 follow"},
        {npy(header("<f8", "(4294967296, 4294967296)"), ""), "cut short"},
        {npy(header("<f8", "(1,)"), "12345678", 4), "version 4.0"},
        {npy("{'descr': '<f8', 'shape': (1,)}", "12345678"), "no 'fortran_order'"},
        {"\x93NUMPY\2\0\xff\xff\xff\x7f"s, "the limit is 65535"},
        {"1,2\n3,4\n", "not that of a .npy file"},
    };
    for (const auto &[bytes, cause] : cases) {
        Loaded refused = load(save("a.npy", bytes));
        EXPECT_TRUE(mentions(refused.message, cause));
        EXPECT_EQ(refused.kind, TL_ERROR_ARGUMENT) << cause;
    }
}

TEST_F(Npy, EveryTruncationIsRefused)
{
    std::string whole = npy(header("<i2", "(2, 2)"), "12345678");
    for (size_t length = 0; length < whole.size(); length++)
        EXPECT_EQ(load(save("a.npy", whole.substr(0, length))).kind, TL_ERROR_ARGUMENT) << length;
}

TEST(NpyFromOtherPrograms, AreReadAsTheirAuthorsWroteThem)
{
    const char *data = std::getenv("TAILLOOP_TEST_DATA");
    if (!data || !*data)
        GTEST_SKIP() << "TAILLOOP_TEST_DATA is not set";
    std::string folder = data + "/npy/"s;
    Values counting(24);
    std::iota(counting.begin(), counting.end(), 0);
    for (const char *name :
         {"big_endian_fortran", "big_endian_standard", "little_endian_fortran", "little_endian_standard"}) {
        Loaded grid = load(folder + "example_f64_" + name + ".npy");
        EXPECT_EQ(grid.size, (Sizes{4, 3, 2})) << name;
        EXPECT_EQ(grid.values, counting) << name;
    }
    EXPECT_EQ(load(folder + "win64python2.npy").values, (Values{1, 1}));
    EXPECT_NEAR(load(folder + "linspace.npy").values.at(7), 0.7, 1e-15);
    EXPECT_EQ(load(folder + "array.npy").size, (Sizes{3, 2}));
    EXPECT_EQ(load(folder + "example_bool_standard.npy").size, (Sizes{4, 3, 2}));
    EXPECT_TRUE(mentions(load(folder + "example_c64_little_endian_standard.npy").message, "complex"));
}

TEST_F(Text, OrdinaryFilesGiveWhatTheCleanOneGives)
{
    const std::string files[] = {
        "1.5,-2,3000\n4,0.25,1\n",
        "1.5, -2, 3000\n4 ,0.25,\t1",
        "1,5;-2;3000\r\n4;0,25;1\r\n",
        "1.5;-2;3000;\n4;0.25;1;\n",
        "1,5\t-2\t3000\t\r4\t0,25\t1\r",
        "   1.5  -2   3000\n\t4 0.25\t1  \n",
        "1,5 -2 3000\n4 0,25 1\n",
        "1.5|-2|3000\n4|0.25|1\n",
        "\ufeff1.5,-2,3000\r\r\n4,.25,TRUE\r\r\n\x1a",
        "\"1,5\",\"-2\",\"3000\"\n\"4\",\"0,25\",\"1\"\n",
        "1.5,-2,\"3,000.00\"\n4,0.25,1\n",
        "1,5;-2;3.000\n4;0,25;1\n",
        "1,5;\u22122;3\u00a0000\n4;0,25;1\n",
        "sep=;\n1,5;-2;3000\n4;0,25;1\n",
        "Permeability, 2024,\n,,\nx1,x2,x3\n1.5,-2,3000\n\n,,\n4,0.25,1\n,,\n",
        "Temp\xe9rature (\260C)\n2024-03-01\n1.5,-2,3000\n4,0.25,1\n",
        "# 1,2,3\n+1.5E+00,-2.,3.0D+03\n% note\n4,25e-2,1\n",
        ",,,\n,1.5,-2,3000\n,4,0.25,1\n",
        utf16(u"\ufeffT \u00b0C\r\n1,5\t\u22122\t3000\r\n4\t0,25\t1\r\n", false),
        utf16(u"\ufeff1.5,-2,3000\n4,0.25,1\n", true),
        utf16(u"1.5,-2,3000\n4,0.25,1\n", false),
    };
    for (const std::string &file : files) {
        Loaded grid = load(save("a.csv", file));
        EXPECT_EQ(grid.size, (Sizes{3, 2})) << file << grid.message;
        EXPECT_EQ(grid.values, (Values{1.5, -2, 3000, 4, 0.25, 1})) << file;
    }
}

TEST_F(Text, ThreeDecimalsFollowTheSeparatorOrTheOtherNumbers)
{
    EXPECT_EQ(load(save("a.csv", "1.234,2\n")).values, (Values{1.234, 2}));
    EXPECT_EQ(load(save("a.csv", "1,234;2\n")).values, (Values{1.234, 2}));
    EXPECT_EQ(load(save("a.csv", "1.234;0.125\n")).values, (Values{1.234, 0.125}));
    EXPECT_EQ(load(save("a.csv", "1,234\t0,125\n")).values, (Values{1.234, 0.125}));
    EXPECT_EQ(load(save("a.csv", "1,234\t0.125\n")).values, (Values{1234, 0.125}));
}

TEST_F(Text, AmbiguousAndDamagedFilesNameTheCause)
{
    const std::pair<std::string, std::string> cases[] = {
        {"1\t2\n1,234\t5\n", "line 2, column 1: \"1,234\" may have a decimal mark or a thousands separator"},
        {"1.234;5\n", "\"1.234\" may have a decimal mark"},
        {"1.5;2\n3;4,5\n", "line 2, column 2: \"4,5\" has a different decimal mark"},
        {"1,2,3\n\n4,5\n", "line 3 has 2 columns and line 1 has 3"},
        {"1,2,3\n4,,6\n", "line 2, column 2 is empty"},
        {"1,,3\n4,5,6\n", "line 1, column 2 is empty"},
        {"1\t\t3\n4\t5\t6\n", "line 1, column 2 is empty"},
        {"Title\n1,2x,3\n4,5,6\n", "line 2, column 2: \"2x\" is not a number"},
        {"1,2x\n4,5\n", "\"2x\" is not a number"},
        {"1,NA,NA\n4,5,6\n", "\"NA\" is not a number"},
        {"1,2\n#N/A,4\n", "\"#N/A\" is not a number"},
        {"#DIV/0!,2\n3,4\n", "\"#DIV/0!\" is not a number"},
        {"1,2\n3,4\nTotal,6\n", "line 3, column 1: \"Total\""},
        {"a,1,2\nb,3,4\n", "line 1, column 1: \"a\""},
        {",0,1\n0,1.0,2.0\n1,3.0,4.0\n", "row and column labels"},
        {"0,1,2\n1.0,2.0,3.0\n", "may be column labels"},
        {"1,2\n0x10,2\n", "\"0x10\" is not a number"},
        {"only words\n", "no row of numbers"},
        {"1,2\n3," + std::string(401, '1'), "too long for a number"},
        {"1,2\n3,4\0"s, "not a text grid"},
        {utf16(u"\ufeff1,2\xd800\n", false), "not a text grid"},
        {"PK\3\4", ".xlsx"},
    };
    for (const auto &[text, cause] : cases) {
        Loaded refused = load(save("a.csv", text));
        EXPECT_TRUE(mentions(refused.message, cause));
        EXPECT_EQ(refused.kind, TL_ERROR_ARGUMENT) << cause;
    }
}

TEST_F(Text, LineLengthIsLimited)
{
    std::string longest = "#" + std::string((1 << 24) - 1, ' ');
    EXPECT_EQ(load(save("a.csv", longest + "\n1,2")).values, (Values{1, 2}));
    EXPECT_TRUE(mentions(load(save("a.csv", longest + " \n1,2")).message, "limit of 16 MiB"));
}

TEST_F(AnyFile, PathsThatHoldNoArrayAreNamedOnOneLine)
{
    EXPECT_EQ(load(path("no\nne.csv")).message,
              path("no?ne.csv") + ": cannot read: No such file or directory");
    EXPECT_TRUE(mentions(load(path(std::string(5000, 'a'))).message, "name too long"));
    EXPECT_TRUE(mentions(load(path(".")).message, "a folder"));
    EXPECT_TRUE(mentions(load(save("a.csv", "")).message, "empty"));
    ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
    EXPECT_TRUE(mentions(load(path("pipe")).message, "not a regular file"));
}

TEST(Array, MoreThanMemoryIsRefusedWithTheNeed)
{
    array grid = {3, {size_t{1} << 22, size_t{1} << 22, size_t{1} << 22}, false, nullptr};
    ASSERT_FALSE(array_allocate(&grid));
    EXPECT_TRUE(mentions(tl_error(), "needs 512 EiB"));
}

} // namespace
