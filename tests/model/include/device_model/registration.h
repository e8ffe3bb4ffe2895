/* Taking a kernel's address registers it: the model learns its parameter layout and how to call it. */
#ifndef DEVICE_MODEL_REGISTRATION_H
#define DEVICE_MODEL_REGISTRATION_H

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

/* From shared_memory.ld. Each link has its own. */
extern "C" __attribute__((visibility("hidden"))) std::uint64_t device_model_shared_begin[],
    device_model_shared_end[];

namespace device_model
{

struct SharedRange {
    std::uint64_t *begin, *end;
};

struct Parameter {
    std::size_t offset, size;
    bool is_pointer;
};

struct Signature {
    const char *name;
    const void *host_address;
    void (*call)(const unsigned char *packed_parameters);
    const Parameter *parameters;
    std::size_t parameter_count, packed_size;
    SharedRange shared;
};

/* Returns the kernel's device address. */
void *register_kernel(const Signature &signature);

template <auto Kernel, class = decltype(Kernel)> struct Thunk;

template <auto Kernel, class... Arguments> struct Thunk<Kernel, void (*)(Arguments...)> {
    static constexpr std::size_t count = sizeof...(Arguments);

    /* Each parameter lies at the next multiple of its alignment in the constant bank, where on sm_90 the
     * first has offset 0x210. A last, empty entry marks the end. */
    struct Layout {
        Parameter parameters[count + 1] = {{0, sizeof(Arguments), std::is_pointer_v<Arguments>}..., {}};

        constexpr Layout()
        {
            const std::size_t alignments[] = {alignof(Arguments)..., 1};
            constexpr std::size_t start = 0x210;
            for (std::size_t i = 0, end = start; i <= count; i++) {
                parameters[i].offset = (end + alignments[i] - 1) / alignments[i] * alignments[i] - start;
                end = start + parameters[i].offset + parameters[i].size;
            }
        }
    };
    static constexpr Layout layout{};

    template <class Argument> static decltype(auto) read(const unsigned char *bytes)
    {
        if constexpr (alignof(Argument) <= 16) {
            return *reinterpret_cast<const Argument *>(bytes);
        } else {
            Argument argument;
            std::memcpy(&argument, bytes, sizeof argument);
            return Argument(argument);
        }
    }

    template <std::size_t... Index>
    static void unpack([[maybe_unused]] const unsigned char *packed, std::index_sequence<Index...>)
    {
        Kernel(read<Arguments>(packed + layout.parameters[Index].offset)...);
    }

    static void call(const unsigned char *packed)
    {
        unpack(packed, std::index_sequence_for<Arguments...>{});
    }
};

template <auto Kernel> void *device_address(const char *name)
{
    using Type = Thunk<Kernel>;
    static void *const address = register_kernel({name,
                                                  reinterpret_cast<const void *>(Kernel),
                                                  Type::call,
                                                  Type::layout.parameters,
                                                  Type::count,
                                                  Type::layout.parameters[Type::count].offset,
                                                  {device_model_shared_begin, device_model_shared_end}});
    return address;
}

template <auto Kernel> const void *host_address(const char *name)
{
    device_address<Kernel>(name);
    return reinterpret_cast<const void *>(Kernel);
}

} // namespace device_model

#endif
