// The headers and a steps file from C++, and the version in the header against the library's.
#include <cstdio>
#include <memory>
#include <string>
#include <tailloop/solve.h>
#include <tailloop/tailloop.h>
#include <vector>

#include "roots_steps.h"

int main()
{
    const std::unique_ptr<tl_context, void (*)(tl_context *)> context(tl_context_create({}),
                                                                      tl_context_destroy);
    tl_field *square = tl_field_create(context.get(), TL_F64, {7, 1, 1, 1});
    tl_field *root = tl_field_create_like(square);
    tl_scalar *error = tl_scalar_create(context.get(), 0);
    tl_loop *loop = tl_loop_create(context.get(), nullptr);
    TL_ADD_STEP(loop, heron, tl_box_of(root, 0), .square = square, .root = root, .error = error);
    tl_loop_repeat(loop, 10);

    std::vector<double> roots(7);
    if (tl_field_fill(square, 16) != TL_OK || tl_field_fill(root, 1) != TL_OK ||
        tl_run(loop, nullptr) != TL_OK ||
        tl_field_download(root, roots.data(), roots.size() * sizeof roots[0]) != TL_OK) {
        std::fprintf(stderr, "%s\n", tl_error());
        return 1;
    }
    const std::string version = std::to_string(TL_VERSION_MAJOR) + "." + std::to_string(TL_VERSION_MINOR) +
                                "." + std::to_string(TL_VERSION_PATCH);
    std::printf("tailloop %s gives %g\n", tl_version(), roots[0]);
    return roots != std::vector<double>(7, 4.0) || version != tl_version();
}
