#ifndef TAILLOOP_FILES_COLOUR_MAP_H
#define TAILLOOP_FILES_COLOUR_MAP_H

#include "output.h"

/* Draws a grid_output, or its middle slice along z, with a labelled colour scale. */
output_writer write_colour_map;

#endif
