#pragma once

#include "compute/cuda/hardware.cuh"

/// The twins of those in simd-inl.hpp. The random numbers are the very same.
namespace oncoloom::compute::cuda {

/// The logistic function and its integral, from one exponential.
struct Logistic {
  float x;
  float decay;  ///< exp(-|x|)

  __device__ explicit Logistic(float of) : x(of) { decay = __expf(-fabsf(of)); }
  __device__ float sigmoid() const { return __fdividef(x < 0 ? decay : 1, 1 + decay); }
  __device__ float softplus() const {
    // The quick logarithm has no relative precision near one.
    const float series = decay * (1 + decay * (-1.0F / 2 + decay * (1.0F / 3 - decay / 4)));
    return (decay < 1.0F / 16 ? series : __logf(1 + decay)) + (x < 0 ? 0 : x);
  }
};

__device__ inline Count scramble(Count x) {
  x = (x ^ (x >> 16)) * 0x7feb352dU;
  x = (x ^ (x >> 15)) * 0x846ca68bU;
  return x ^ (x >> 16);
}

__device__ inline float random_uniform(std::uint64_t key, Count position) {
  const Count bits = scramble(scramble(static_cast<Count>(key) + position) ^ static_cast<Count>(key >> 32));
  return fmaf(static_cast<float>(bits >> 9), 0x1p-23F, 0x1p-24F);
}

__device__ inline float random_normal(std::uint64_t key, Count position) {
  return sqrtf(-2 * logf(random_uniform(key, position))) * cospif(2 * random_uniform(~key, position));
}

}  // namespace oncoloom::compute::cuda
