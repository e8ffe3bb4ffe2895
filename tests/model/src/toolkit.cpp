/* The model's NVRTC and nvJitLink, which build the same text with the C++ compiler.
 *
 * With TAILLOOP_MODEL_REAL_TOOLKIT set, the real two must build it as well. They need no card. An object is
 * then the model's, followed by the real one. */
#include <cstdint>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace
{

struct Job {
    std::filesystem::path folder;
    std::string inputs, log, output;
    void *real = nullptr;

    Job()
    {
        std::string path = std::filesystem::temp_directory_path() / "device-model-XXXXXX";
        folder = mkdtemp(path.data());
    }

    ~Job()
    {
        std::filesystem::remove_all(folder);
    }

    void write(const std::string &name, const std::string &bytes) const
    {
        std::filesystem::create_directories((folder / name).parent_path());
        std::ofstream(folder / name, std::ios::binary) << bytes;
    }

    std::string read(const char *name) const
    {
        std::stringstream bytes;
        bytes << std::ifstream(folder / name, std::ios::binary).rdbuf();
        return bytes.str();
    }

    int run(const std::string &arguments)
    {
        const std::string command = "cd '" + folder.string() + "' && '" MODEL_COMPILER "' " + arguments +
                                    inputs + " -o out >log 2>&1";
        const int status =
            std::system(command.c_str()); // NOLINT(cert-env33-c): every word is the model's own
        const std::string bytes = read("out");
        const uint64_t size = bytes.size();
        output = std::string(reinterpret_cast<const char *>(&size), sizeof size) + bytes;
        log = read("log");
        return status;
    }
};

bool with_real()
{
    return std::getenv("TAILLOOP_MODEL_REAL_TOOLKIT");
}

template <class... Arguments> int call_real(const std::string &name, Arguments... arguments)
{
    const bool links = name.rfind("nvrtc", 0) != 0;
    void *library =
        dlopen(links ? REAL_FOLDER "/libnvJitLink.so." REAL_MAJOR : REAL_FOLDER "/libnvrtc.so." REAL_MAJOR,
               RTLD_NOW);
    void *function = library
                         ? dlsym(library, (links ? "__nvJitLink" + name + "_" REAL_MAJOR "_0" : name).c_str())
                         : nullptr;
    if (!function) {
        std::fprintf(stderr, "the real toolkit is missing: %s\n", dlerror());
        std::abort();
    }
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

std::string take_real(const Job &job, const std::string &name)
{
    size_t size = 0;
    call_real(name + "Size", job.real, &size);
    std::string bytes(size, '\0');
    if (size)
        call_real(name, job.real, bytes.data());
    return bytes;
}

} // namespace

#define OFFERED extern "C" __attribute__((visibility("default"))) int
#define GETTERS(size_name, name, member)             \
    OFFERED size_name(Job *job, size_t *size)        \
    {                                                \
        *size = job->member.size();                  \
        return 0;                                    \
    }                                                \
    OFFERED name(Job *job, char *bytes)              \
    {                                                \
        job->member.copy(bytes, job->member.size()); \
        return 0;                                    \
    }

/* The model has the real C library. */
OFFERED nvrtcCreateProgram(Job **job, const char *text, const char *name, int count,
                           const char *const *headers, const char *const *names)
{
    *job = new Job;
    for (int i = 0; i < count; i++)
        if (std::strcmp(headers[i], "#include <compiled/libc.h>\n") != 0)
            (*job)->write(names[i], headers[i]);
    (*job)->inputs = std::string(" ") + name;
    return with_real() ? call_real("nvrtcCreateProgram", &(*job)->real, text, name, count, headers, names)
                       : 0;
}

OFFERED nvrtcCompileProgram(Job *job, int count, const char *const *options)
{
    std::string arguments = "-std=c++17 -Og -w -pipe -fPIC -fvisibility=hidden -fdata-sections "
                            "-ffp-contract=off -fno-strict-aliasing "
                            "-I'" MODEL_FOLDER "/include' -I. -include cuda_runtime.h -c -x c++";
    for (int i = 0; i < count; i++)
        arguments += std::strncmp(options[i], "-D", 2) == 0 ? std::string(" ") + options[i] : "";
    if (!with_real())
        return job->run(arguments);
    std::vector<const char *> real_options(options, options + count);
    real_options.push_back("-I" REAL_FOLDER "/../include");
    if (const int status = call_real("nvrtcCompileProgram", job->real, count + 1, real_options.data())) {
        job->log = take_real(*job, "nvrtcGetProgramLog");
        return status;
    }
    const int status = job->run(arguments);
    job->output += take_real(*job, "nvrtcGetCUBIN");
    return status;
}

OFFERED nvrtcDestroyProgram(Job **job)
{
    if ((*job)->real)
        call_real("nvrtcDestroyProgram", &(*job)->real);
    delete *job;
    return 0;
}

GETTERS(nvrtcGetProgramLogSize, nvrtcGetProgramLog, log)
GETTERS(nvrtcGetCUBINSize, nvrtcGetCUBIN, output)

// NOLINTBEGIN(bugprone-reserved-identifier): these are nvJitLink's own names.
OFFERED __nvJitLinkCreate_model_0(Job **job, uint32_t count, const char *const *options)
{
    *job = new Job;
    return with_real() ? call_real("Create", &(*job)->real, count, options) : 0;
}

OFFERED __nvJitLinkAddData_model_0(Job *job, int kind, const char *data, size_t size, const char *name)
{
    uint64_t own;
    std::memcpy(&own, data, sizeof own);
    job->write(name + std::string(".o"), std::string(data + sizeof own, own));
    job->inputs += std::string(" ") + name + ".o";
    const std::string real(data + sizeof own + own, data + size);
    return with_real() ? call_real("AddData", job->real, kind, real.data(), real.size(), name) : 0;
}

OFFERED __nvJitLinkAddFile_model_0(Job *job, int kind, const char *path)
{
    const std::string real = REAL_FOLDER + std::string(std::strrchr(path, '/'));
    return with_real() ? call_real("AddFile", job->real, kind, real.c_str()) : 0;
}

OFFERED __nvJitLinkComplete_model_0(Job *job)
{
    if (const int status = with_real() ? call_real("Complete", job->real) : 0) {
        job->log = take_real(*job, "GetErrorLog");
        return status;
    }
    return job->run("-shared -Wl,-T,'" MODEL_FOLDER "/src/shared_memory.ld'");
}

OFFERED __nvJitLinkDestroy_model_0(Job **job)
{
    if ((*job)->real)
        call_real("Destroy", &(*job)->real);
    delete *job;
    return 0;
}

GETTERS(__nvJitLinkGetErrorLogSize_model_0, __nvJitLinkGetErrorLog_model_0, log)
GETTERS(__nvJitLinkGetInfoLogSize_model_0, __nvJitLinkGetInfoLog_model_0, log)
GETTERS(__nvJitLinkGetLinkedCubinSize_model_0, __nvJitLinkGetLinkedCubin_model_0, output)
// NOLINTEND(bugprone-reserved-identifier)
