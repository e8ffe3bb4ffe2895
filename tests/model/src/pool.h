#ifndef DEVICE_MODEL_POOL_H
#define DEVICE_MODEL_POOL_H

#include <deque>
#include <vector>

namespace device_model
{

/* Hands out objects as their last user left them, so that their vectors keep their capacity. */
template <class T> class Pool
{
  public:
    T *take()
    {
        if (unused.empty())
            return &all.emplace_back();
        T *object = unused.back();
        unused.pop_back();
        return object;
    }

    void give_back(T *object)
    {
        unused.push_back(object);
    }

  private:
    std::deque<T> all;
    std::vector<T *> unused;
};

template <class T> T remove_unordered(std::vector<T> &items, size_t index)
{
    T item = items[index];
    items[index] = items.back();
    items.pop_back();
    return item;
}

} // namespace device_model

#endif
