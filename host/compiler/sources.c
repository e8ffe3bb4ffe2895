#include "sources.h"

#include "disk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tl_status tl_add_source(tl_sources *sources, const char *name, tl_text *text)
{
    const tl_text taken = *text;
    *text = (tl_text){0};
    if (taken.failed || TL_APPEND(*sources, (tl_own_source){.text = taken}) != TL_OK) {
        free(taken.characters.items);
        return TL_ERROR_MEMORY;
    }
    snprintf(TL_LAST(*sources).name, sizeof TL_LAST(*sources).name, "%s", name);
    return TL_OK;
}

void tl_free_sources(tl_sources *sources)
{
    for (int32_t i = 0; i < sources->count; i++)
        free(sources->items[i].text.characters.items);
    free(sources->items);
    *sources = (tl_sources){0};
}

static tl_status write_source(const char *folder, const char *name, const char *text)
{
    tl_path path;
    TL_TRY(tl_join_path(&path, folder, name));
    TL_TRY(tl_make_folders_for(path.text, 0777));
    return tl_write_file(path.text, text, strlen(text));
}

tl_status tl_write_sources(const tl_sources *sources, const char *folder)
{
    for (const tl_source *file = tl_library_files; file->name; file++)
        TL_TRY(write_source(folder, file->name, file->text));
    for (int32_t i = 0; i < sources->count; i++)
        TL_TRY(write_source(folder, sources->items[i].name, sources->items[i].text.characters.items));
    return TL_OK;
}
