/* Code that is loaded at run time. The model's toolkit links a shared object, and writes its size before it.
 */
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <string>
#include <unistd.h>

#include "device.h"

using namespace device_model;

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code, void *, void **, unsigned int,
                                void *, void **, unsigned int)
{
    return runtime_call([&] {
        uint64_t size;
        std::memcpy(&size, code, sizeof size);
        std::string path = P_tmpdir "/device-model-XXXXXX";
        const int file = mkstemp(path.data());
        const bool written =
            write(file, static_cast<const char *>(code) + sizeof size, size) == ssize_t(size);
        close(file);
        void *loaded = written ? dlopen(path.c_str(), RTLD_NOW) : nullptr;
        unlink(path.c_str());
        if (!loaded)
            give_up(written ? dlerror() : "cannot write a temporary file");
        return answer(library, static_cast<cudaLibrary_t>(loaded));
    });
}

/* TL_OFFER_KERNEL defines the symbol. */
cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name)
{
    return runtime_call([&] {
        const void *offered = dlsym(library, (std::string("offered_") + name).c_str());
        if (!offered)
            return refuse(cudaErrorInvalidValue, "the library has no such kernel");
        return answer(kernel, *static_cast<const cudaKernel_t *>(offered));
    });
}

/* Its kernels stay registered, so its code stays too. */
cudaError_t cudaLibraryUnload(cudaLibrary_t)
{
    return runtime_call(Call::release, [] { return cudaSuccess; });
}
