#include "fibre.h"

#include <sys/mman.h>

#include <cstdint>
#include <deque>
#include <vector>

#include "device.h"
#include "sanitizers.h"

#if defined(__x86_64__) && !defined(DEVICE_MODEL_USE_UCONTEXT)

/* swapcontext makes a system call for the signal mask; this saves only the callee-saved registers. */
extern "C" void device_model_swap_stacks(void **save, void *load);
asm(".pushsection .text\n"
    ".p2align 4\n"
    ".type device_model_swap_stacks, @function\n"
    "device_model_swap_stacks:\n"
    "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "  mov %rsp, (%rdi)\n"
    "  mov %rsi, %rsp\n"
    "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "  ret\n"
    ".size device_model_swap_stacks, . - device_model_swap_stacks\n"
    ".popsection");

using Context = void *;

static void make_context(Context &context, char *bottom, size_t size, void (*start)())
{
    /* From the top: a null return address, the address that the first switch returns to, six registers. */
    auto *top = reinterpret_cast<void **>(bottom + size);
    top[-2] = reinterpret_cast<void *>(start);
    context = top - 8;
}

static void swap_contexts(Context &from, Context &to)
{
    device_model_swap_stacks(&from, to);
}

#else

#include <ucontext.h>

using Context = ucontext_t;

static void make_context(Context &context, char *bottom, size_t size, void (*start)())
{
    getcontext(&context);
    context.uc_stack.ss_sp = bottom;
    context.uc_stack.ss_size = size;
    makecontext(&context, start, 0);
}

static void swap_contexts(Context &from, Context &to)
{
    swapcontext(&from, &to);
}

#endif

namespace device_model
{

struct Fibre {
    Context context;
    const void *bottom;
    size_t size;
    void *fake_stack;
};

namespace
{

constexpr size_t stack_guard = 64 << 10, stack_size = 256 << 10;

Fibre host;
Immortal<std::deque<Fibre>> fibres;
Immortal<std::vector<Fibre *>> released;
void (*fibre_entry)();

#ifdef DEVICE_MODEL_ASAN
Fibre *switched_from;

void announce_switch(Fibre *from, Fibre *to)
{
    switched_from = from;
    __sanitizer_start_switch_fiber(&from->fake_stack, to->bottom, to->size);
}

void complete_switch(void *fake_stack)
{
    __sanitizer_finish_switch_fiber(fake_stack, &switched_from->bottom, &switched_from->size);
}
#elif defined(DEVICE_MODEL_TSAN)
/* To TSan the whole device is one fibre: one for each device thread would cost a megabyte and a long vector
 * clock each, and they never run at the same time. The device's frames in a report may therefore be mixed. */
void *tsan_host, *tsan_device;

__attribute__((always_inline)) inline void announce_switch(Fibre *from, Fibre *to)
{
    if (from == &host) {
        if (!tsan_device)
            tsan_device = __tsan_create_fiber(0);
        tsan_host = __tsan_get_current_fiber();
        __tsan_switch_to_fiber(tsan_device, 0);
    } else if (to == &host) {
        __tsan_switch_to_fiber(tsan_host, 0);
    }
}

void complete_switch(void *)
{
}
#else
void announce_switch(Fibre *, Fibre *)
{
}
void complete_switch(void *)
{
}
#endif

void start_fibre()
{
    complete_switch(nullptr);
    fibre_entry();
}

char *mapping_of(const Fibre &fibre)
{
    return static_cast<char *>(const_cast<void *>(fibre.bottom)) - stack_guard;
}

Fibre *create_fibre()
{
    auto *mapping = static_cast<char *>(mmap(nullptr, stack_guard + stack_size, PROT_NONE,
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (mapping == MAP_FAILED || mprotect(mapping + stack_guard, stack_size, PROT_READ | PROT_WRITE) != 0)
        give_up("no memory for a device thread's stack");

    /* Stacks that all began at the same offset in a page would fight over a few cache sets. */
    const size_t size = stack_size - fibres->size() * 320 % 4096;
    Fibre &fibre = fibres->emplace_back(Fibre{{}, mapping + stack_guard, size, nullptr});
    make_context(fibre.context, mapping + stack_guard, size, start_fibre);
    return &fibre;
}

} // namespace

Fibre *host_fibre()
{
    return &host;
}

Fibre *acquire_fibre(void (*entry)())
{
    fibre_entry = entry;
    if (released->empty())
        return create_fibre();
    Fibre *fibre = released->back();
    released->pop_back();
    return fibre;
}

void release_fibre(Fibre *fibre)
{
    released->push_back(fibre);
}

void switch_fibre(Fibre *from, Fibre *to)
{
    announce_switch(from, to);
    swap_contexts(from->context, to->context);
    complete_switch(from->fake_stack);
}

bool is_on_stack(const Fibre *fibre, const void *address)
{
    return uintptr_t(address) - uintptr_t(fibre->bottom) < fibre->size;
}

void discard_fibres()
{
    if (released->size() == fibres->size())
        return;
    for (const Fibre &fibre : *fibres) {
        ASAN_UNPOISON_MEMORY_REGION(fibre.bottom, stack_size);
        munmap(mapping_of(fibre), stack_guard + stack_size);
    }
    fibres->clear();
    released->clear();
#ifdef DEVICE_MODEL_TSAN
    __tsan_destroy_fiber(tsan_device);
    tsan_device = nullptr;
#endif
}

} // namespace device_model
