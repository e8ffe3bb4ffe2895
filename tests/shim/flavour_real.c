/* The real runtime, which may have no GPU, and does not count its objects. */
#include "scenario.h"

bool shim_may_be_missing(tl_engine engine)
{
    return ON_GPU >> engine & 1;
}

void shim_reset_device(void)
{
}

void shim_set_multiprocessors(__attribute__((unused)) int count)
{
}

int64_t shim_live_device_objects(void)
{
    return 0;
}
