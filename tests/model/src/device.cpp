#include "device.h"

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "block.h"

namespace device_model
{

Immortal<Settings> settings;
Immortal<std::string> explanation;
device_model_counts counts;
cudaError_t sticky_error;
int64_t work_left;
uint64_t random_state;
thread_local int current_device;
thread_local cudaError_t last_host_error;
thread_local bool in_device_code;

uint64_t first_seed()
{
    const char *text = std::getenv("TAILLOOP_MODEL_SEED");
    return text ? std::strtoull(text, nullptr, 0) : 1;
}

void seed_random(uint64_t seed)
{
    /* Scrambled, or neighbouring seeds would begin alike. */
    seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9u;
    random_state = (seed ^ seed >> 27) * 0x94d049bb133111ebu;
}

bool Injection::strikes()
{
    if (n == 0 || ++seen < n || (seen > n && !repeats))
        return false;
    counts.injected_failures++;
    return true;
}

cudaError_t refuse(cudaError_t error, const char *reason)
{
    *explanation = reason;
    return error;
}

void raise_fault(cudaError_t error, const std::string &reason)
{
    if (sticky_error != cudaSuccess)
        return;
    sticky_error = refuse(error, reason.c_str());
    std::fprintf(stderr, "device model: %s\n", reason.c_str());
}

void give_up(const char *reason)
{
    std::fprintf(stderr, "device model: %s\n", reason);
    std::abort();
}

namespace
{

struct TicketLock {
    std::mutex mutex;
    std::condition_variable changed;
    uint64_t next = 0, serving = 0;

    void lock()
    {
        std::unique_lock<std::mutex> guard(mutex);
        const uint64_t ticket = next++;
        changed.wait(guard, [&] { return serving == ticket; });
    }

    void unlock()
    {
        std::lock_guard<std::mutex> guard(mutex);
        serving++;
        changed.notify_all();
    }
};

TicketLock &device_lock()
{
    static TicketLock *const lock = (seed_random(first_seed()), new TicketLock());
    return *lock;
}

} // namespace

Turn::Turn()
{
    device_lock().lock();
}

Turn::~Turn()
{
    device_lock().unlock();
}

void Turn::pass()
{
    device_lock().unlock();
    device_lock().lock();
}

cudaError_t begin_call(Call kind)
{
    counts.calls++;
    if (settings->failing_call.strikes())
        return refuse(kind == Call::allocation ? cudaErrorMemoryAllocation : cudaErrorUnknown,
                      "an injected failure");
    if (kind == Call::version)
        return cudaSuccess;
    if (settings->driver_version < CUDART_VERSION / 1000 * 1000)
        return refuse(cudaErrorInsufficientDriver, "the driver is missing, or of an older major version");
    if (settings->device_count == 0)
        return refuse(cudaErrorNoDevice, "the device count is 0");
    return kind == Call::inquiry ? cudaSuccess : sticky_error;
}

cudaError_t end_call(cudaError_t result)
{
    if (result != cudaSuccess && result != cudaErrorNotReady)
        last_host_error = result;
    return result;
}

} // namespace device_model

using namespace device_model;

cudaError_t cudaPeekAtLastError()
{
    if (in_device_code)
        return last_device_error();
    Turn turn;
    return sticky_error != cudaSuccess ? sticky_error : last_host_error;
}

cudaError_t cudaGetLastError()
{
    const cudaError_t error = cudaPeekAtLastError();
    (in_device_code ? last_device_error() : last_host_error) = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error)
{
#define RETURN_NAME(name, number, text) \
    case name:                          \
        return #name;
    switch (error) {
        DEVICE_MODEL_ERRORS(RETURN_NAME)
    }
    return "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error)
{
#define RETURN_TEXT(name, number, text) \
    case name:                          \
        return text;
    switch (error) {
        DEVICE_MODEL_ERRORS(RETURN_TEXT)
    }
    return "unrecognized error code";
}
