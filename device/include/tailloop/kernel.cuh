/* Offers a __global__ function of yours, unchanged, to tl_loop_kernel():
 *
 *     __global__ void scale(float *data, int n) { ... }
 *     TL_KERNEL(scale);                      in the .cu file: defines `const tl_kernel scale_kernel`
 *     extern const tl_kernel scale_kernel;   in a C file that uses it; in C++, extern "C"
 *
 * TL_KERNEL_AS(scale_floats, scale<float>) names an instance of a template. Compile the file as relocatable
 * device code, in the same device link as the library: tailloop_add_kernels() in CMake does that. */
#ifndef TAILLOOP_KERNEL_CUH
#define TAILLOOP_KERNEL_CUH

#include <tailloop/detail/gpu_code.cuh>
#include <type_traits>

#define TL_KERNEL(name) TL_KERNEL_AS(name, name)

#define TL_KERNEL_AS(name, ...)                                                         \
    static const void *const tl_host_address_##name[] = {TL_HOST_ADDRESS(__VA_ARGS__)}; \
    TL_LISTER(tl_list_kernel_##name, TL_LAUNCHABLE(__VA_ARGS__))                        \
    typedef tl_signature<decltype(__VA_ARGS__)> tl_signature_##name;                    \
    extern "C" const tl_kernel name##_kernel = {                                        \
        #name,                                                                          \
        {1, tl_host_address_##name, TL_HOST_ADDRESS(tl_list_kernel_##name)},            \
        tl_signature_##name::count,                                                     \
        tl_signature_##name::parameters}

template <typename T> constexpr int tl_type_number()
{
#define TL_NUMBER_IF_SAME(name, number, type) std::is_same<T, type>::value ? (number):
    return TL_TYPES(TL_NUMBER_IF_SAME) TL_COMPLEX_TYPES(TL_NUMBER_IF_SAME) 0;
#undef TL_NUMBER_IF_SAME
}

template <typename T> constexpr tl_parameter tl_parameter_of()
{
    return {sizeof(T[1]), alignof(T),
            std::is_pointer<T>::value          ? TL_PARAMETER_POINTER
            : std::is_floating_point<T>::value ? TL_PARAMETER_REAL
            : std::is_integral<T>::value       ? TL_PARAMETER_INTEGER
                                               : TL_PARAMETER_OTHER,
            tl_type_number<typename std::remove_cv<typename std::remove_pointer<T>::type>::type>()};
}

/* A kernel's parameters, which C has no way to list. The spare last entry allows a kernel with none. */
template <typename Kernel> struct tl_signature;
template <typename... Parameters> struct tl_signature<void(Parameters...)> {
    static constexpr int count = sizeof...(Parameters);
    static constexpr tl_parameter parameters[] = {tl_parameter_of<Parameters>()..., {}};
};

#endif
