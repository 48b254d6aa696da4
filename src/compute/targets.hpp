#pragma once

// The instruction sets that kernels are compiled for. Include this before any Highway header.
// Left out: those that add compile time but nothing that our kernels use, and Arm's scalable vectors,
// which cannot be members of a struct.

#define HWY_WANT_AVX3_DL  // has a vector popcount
#include <hwy/base.h>

#if HWY_ARCH_X86
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | (HWY_AVX3_DL - 1))
#else
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
