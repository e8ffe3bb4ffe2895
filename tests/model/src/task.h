#ifndef DEVICE_MODEL_TASK_H
#define DEVICE_MODEL_TASK_H

#include "device.h"

namespace device_model
{

/* Device work that can stop at the end of a slice and go on in a later one. */
class Task
{
  public:
    virtual ~Task() = default;

    /* Returns true once the task is complete. */
    virtual bool advance() = 0;
};

inline bool slice_goes_on()
{
    return work_left > 0 && sticky_error == cudaSuccess;
}

} // namespace device_model

#endif
