/* A probe tests one thing that the library or the device model believes about CUDA, or reports what a card
 * does where CUDA does not say. Each runs in a process of its own, on a card and on the model. */
#ifndef TAILLOOP_TESTS_PROBE_H
#define TAILLOOP_TESTS_PROBE_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum probe_kind {
    PROBE_ASSUMPTION, /* the run fails if it does not hold */
    PROBE_QUESTION    /* any answer is acceptable */
} probe_kind;

void probe_register(const char *name, probe_kind kind, const char *claim, void (*run)(void));

/* Adds to the probe's findings. The other two also end the probe. */
void probe_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void probe_fail(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
void probe_skip(const char *reason) __attribute__((noreturn));

double probe_seconds(void);

/* Skips the probe where there is no device. */
void probe_find_device(void);

#ifdef __cplusplus
}
#endif

#endif
