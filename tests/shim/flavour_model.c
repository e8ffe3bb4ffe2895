/* The device model, on which every engine that was built must run. */
#include "scenario.h"

#include <device_model.h>

bool shim_may_be_missing(__attribute__((unused)) tl_engine engine)
{
#ifdef TL_WITHOUT_CDP
    return engine == TL_ENGINE_CDP;
#else
    return false;
#endif
}

void shim_reset_device(void)
{
    device_model_reset();
}

void shim_set_multiprocessors(int count)
{
    device_model_set_attribute(cudaDevAttrMultiProcessorCount, count);
}

int64_t shim_live_device_objects(void)
{
    const device_model_counts counts = device_model_get_counts();
    return (int64_t)(counts.live_allocations + counts.live_streams + counts.live_events + counts.live_graphs);
}
