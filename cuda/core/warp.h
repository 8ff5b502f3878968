/* A warp's size, for kernels and for the C that plans them. */
#pragma once

#define WARP_SHIFT 5
#define WARP (1 << WARP_SHIFT)
#define ALL_LANES (~0U)
