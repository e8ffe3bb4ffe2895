// A scratch folder for each test, and the C headers under test.
#pragma once

#include <tailloop/tailloop.h>

extern "C" {
#include "files/format.h"
#include "files/json.h"
#include "files/output.h"
#include "files/plot.h"
#include "files/read.h"
#include "files/writers.h"
}

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

struct Loaded {
    std::vector<size_t> size; // x first
    std::vector<double> values;
    std::string message;
    tl_status kind = TL_OK;
};

inline Loaded load(const std::string &path)
{
    array grid;
    if (!array_read(path.c_str(), &grid)) {
        EXPECT_EQ(grid.values, nullptr);
        return {{}, {}, tl_error(), tl_error_status()};
    }
    const auto *values = static_cast<const double *>(grid.values);
    Loaded result{{grid.size, grid.size + grid.rank}, {values, values + array_count(&grid)}, "", TL_OK};
    array_free(&grid);
    return result;
}

inline std::string contents(const std::string &path)
{
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

inline testing::AssertionResult mentions(const std::string &message, const std::string &cause)
{
    if (message.find(cause) != std::string::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << '"' << message << "\" does not mention \"" << cause << '"';
}

class Scratch : public testing::Test
{
  protected:
    void SetUp() override
    {
        ASSERT_NE(mkdtemp(folder.data()), nullptr);
    }

    void TearDown() override
    {
        std::filesystem::remove_all(folder);
    }

    std::string path(const std::string &name) const
    {
        return folder + "/" + name;
    }

    std::string save(const std::string &name, const std::string &bytes) const
    {
        std::ofstream(path(name), std::ios::binary) << bytes;
        return path(name);
    }

    long file_count() const
    {
        return std::distance(std::filesystem::directory_iterator(folder), {});
    }

  private:
    std::string folder = testing::TempDir() + "tailloop-files-XXXXXX";
};

using Sizes = std::vector<size_t>;
using Values = std::vector<double>;
