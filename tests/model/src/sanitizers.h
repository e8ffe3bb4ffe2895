#ifndef DEVICE_MODEL_SANITIZERS_H
#define DEVICE_MODEL_SANITIZERS_H

#ifdef __has_feature
#define DEVICE_MODEL_HAS(feature) __has_feature(feature)
#else
#define DEVICE_MODEL_HAS(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || DEVICE_MODEL_HAS(address_sanitizer)
#define DEVICE_MODEL_ASAN 1
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

#if defined(__SANITIZE_THREAD__) || DEVICE_MODEL_HAS(thread_sanitizer)
#define DEVICE_MODEL_TSAN 1
#include <sanitizer/tsan_interface.h>
#endif

#endif
