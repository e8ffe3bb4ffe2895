/* Pooled stacks for device threads, and the switch between them. */
#ifndef DEVICE_MODEL_FIBRE_H
#define DEVICE_MODEL_FIBRE_H

namespace device_model
{

struct Fibre;

/* Stands for whichever host thread is running the device. */
Fibre *host_fibre();

/* A new fibre starts in `entry`, which never returns. A released one goes on from where it last switched. */
Fibre *acquire_fibre(void (*entry)());
void release_fibre(Fibre *fibre);
void switch_fibre(Fibre *from, Fibre *to);
bool is_on_stack(const Fibre *fibre, const void *address);

/* Ends the fibres that were acquired and will never be resumed. */
void discard_fibres();

} // namespace device_model

#endif
