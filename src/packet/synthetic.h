/* The built-in attack packets. */
#pragma once

#include <glib.h>

#include "packet/frame.h"

/* Builds a frame of an attack chosen at random, and returns its length. */
uint32_t synthetic_frame(GRand *rand, uint8_t frame[FRAME_MAX]);
