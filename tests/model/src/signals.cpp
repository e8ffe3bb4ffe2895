/* A wild kernel becomes a sticky error, as on a card. A fault in host code stays a crash. */
#include <signal.h>
#include <unistd.h>

#include <memory>
#include <mutex>

#include "block.h"
#include "memory.h"
#include "sanitizers.h"

namespace device_model
{
namespace
{

struct sigaction previous[NSIG];

__attribute__((no_sanitize_address)) void on_signal(int number, siginfo_t *info, void *context)
{
    if (in_device_code) {
        /* The handler is left by a fibre switch, so nothing else unblocks the signal or clears its frames. */
        const auto *interrupted = static_cast<ucontext_t *>(context);
        ASAN_UNPOISON_MEMORY_REGION(interrupted->uc_stack.ss_sp, interrupted->uc_stack.ss_size);
        pthread_sigmask(SIG_SETMASK, &interrupted->uc_sigmask, nullptr);
        if (number == SIGSEGV || number == SIGBUS)
            fault_in_kernel(cudaErrorIllegalAddress, "illegal address");
        fault_in_kernel(cudaErrorIllegalInstruction, "illegal instruction or integer division by zero");
    }
    if (number == SIGSEGV && is_device_memory(info->si_addr)) {
        const char message[] = "device model: host code touched device memory\n";
        [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    }
    /* The instruction runs again, and faults into the handler that was there before. */
    sigaction(number, &previous[number], nullptr);
}

void install_handlers()
{
    struct sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE})
        sigaction(number, &action, &previous[number]);
}

/* The handler needs a stack of its own when a kernel has overrun its stack. */
class SignalStack
{
  public:
    SignalStack()
    {
        stack_t stack = {};
        if (sigaltstack(nullptr, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
            return;
        stack = {};
        stack.ss_size = 128 << 10;
        memory.reset(new char[stack.ss_size]);
        stack.ss_sp = memory.get();
        sigaltstack(&stack, nullptr);
    }

    ~SignalStack()
    {
        stack_t stack = {};
        stack.ss_flags = SS_DISABLE;
        if (memory)
            sigaltstack(&stack, nullptr);
    }

  private:
    std::unique_ptr<char[]> memory;
};

} // namespace

void catch_device_signals()
{
    static std::once_flag installed;
    std::call_once(installed, install_handlers);
    static thread_local SignalStack stack;
}

} // namespace device_model
