// Runs every scenario of the program on each of its engines. Exits with 77 if all were skipped, and fails if
// the filter matches none.
#include "scenario.h"

#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <gtest/gtest.h>
#include <mutex>

namespace
{

struct Scenario {
    const char *file;
    int line;
    const char *name;
    int engines;
    void (*run)(tl_context *);
};

std::vector<Scenario> &scenarios()
{
    static std::vector<Scenario> all;
    return all;
}

thread_local char current_note[512];
std::mutex scratch_mutex;
std::vector<std::vector<char>> scratch_blocks;

class ScenarioTest : public testing::Test
{
  public:
    ScenarioTest(const Scenario &scenario, tl_engine engine) : scenario_(scenario), engine_(engine)
    {
    }

    void TestBody() override
    {
        shim_reset_device();
        current_note[0] = '\0';
        if (tl_engine_usable(engine_, 0) != TL_OK && shim_may_be_missing(engine_))
            GTEST_SKIP() << tl_error();
        const int64_t objects = shim_live_device_objects();
        tl_options options = {};
        options.engine = engine_;
        tl_context *context = tl_context_create(options);
        ASSERT_NE(context, nullptr) << tl_error();
        scenario_.run(context);
        tl_context_destroy(context);
        scratch_blocks.clear();
        EXPECT_EQ(shim_live_device_objects(), objects)
            << "device memory, a stream, an event or a graph leaked";
    }

  private:
    Scenario scenario_;
    tl_engine engine_;
};

void register_test(const Scenario &scenario, tl_engine engine)
{
    const char *stem = std::strrchr(scenario.file, '/') + 1;
    const std::string suite = tl_engine_name(engine) + ("/" + std::string(stem, std::strcspn(stem, ".")));
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): GoogleTest owns the factory.
    testing::RegisterTest(suite.c_str(), scenario.name, nullptr, nullptr, scenario.file, scenario.line,
                          [=]() -> testing::Test * { return new ScenarioTest(scenario, engine); });
}

} // namespace

void shim_register(const char *file, int line, const char *name, int engines, void (*run)(tl_context *))
{
    scenarios().push_back({file, line, name, engines, run});
}

bool shim_fail(const char *file, int line, const char *format, ...)
{
    char message[16384];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ADD_FAILURE_AT(file, line) << message << (current_note[0] ? "\nin the case: " : "") << current_note;
    return false;
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(current_note, sizeof current_note, format, arguments);
    va_end(arguments);
}

void *scratch(size_t bytes)
{
    const std::lock_guard<std::mutex> lock(scratch_mutex);
    return scratch_blocks.emplace_back(bytes).data();
}

int main(int argc, char **argv)
{
    setenv("TAILLOOP_CACHE", SHIM_CACHE, 0);
    testing::InitGoogleTest(&argc, argv);
    for (int engine = TL_ENGINE_SERIAL; engine >= TL_ENGINE_AUTO; engine--)
        for (const Scenario &scenario : scenarios())
            if (scenario.engines >> engine & 1)
                register_test(scenario, static_cast<tl_engine>(engine));
    const int status = RUN_ALL_TESTS();
    const testing::UnitTest &tests = *testing::UnitTest::GetInstance();
    if (tests.test_to_run_count() == 0 && !GTEST_FLAG_GET(list_tests)) {
        std::fprintf(stderr, "no scenario matches the filter %s\n", GTEST_FLAG_GET(filter).c_str());
        return 1;
    }
    const bool all_skipped = tests.skipped_test_count() > 0 && tests.successful_test_count() == 0;
    return status == 0 && all_skipped ? 77 : status;
}
