#pragma once

#include "compute/cuda/hardware.cuh"

/// How a block's threads reach cells and add up what they find. Each sum has a fixed order.
namespace oncoloom::compute::cuda {

__device__ inline float* cell(const Cells& of, Count row, Count col) {
  return global(of.at) + (row * of.stride + col);
}

/// Four cells in a row.
struct alignas(16) Quad {
  float at[4];
};
/// Where a quad lies, and how many of its cells exist.
struct Spot {
  Count row;
  Count col;
  int count;
};

/// Values that no one needs again soon should be the first to leave the cache.
enum class Reuse : bool { soon, late };

template <bool Aligned, Reuse Next = Reuse::soon>
__device__ inline Quad load(const float* from, int count) {
  Quad quad{};
  if constexpr (Aligned) {
    const auto* whole = reinterpret_cast<const float4*>(from);
    float4 values{};
    if (count > 0) values = Next == Reuse::soon ? *whole : __ldcs(whole);
    quad = {{values.x, values.y, values.z, values.w}};
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i < count) quad.at[i] = from[i];
    }
  }
  return quad;
}

template <bool Aligned, Reuse Next = Reuse::soon>
__device__ inline void store(const Quad& quad, float* to, int count) {
  if (Aligned && count >= 4) {
    const float4 values{quad.at[0], quad.at[1], quad.at[2], quad.at[3]};
    if constexpr (Next == Reuse::soon) {
      *reinterpret_cast<float4*>(to) = values;
    } else {
      __stcs(reinterpret_cast<float4*>(to), values);
    }
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i < count) to[i] = quad.at[i];
  }
}

/// Calls use(i, fetch(i)) for i from `first` up to `end`, with several fetches under way at once.
template <int AtOnce, class Fetch, class Use>
__device__ inline void overlapped(Count first, Count end, Count step, const Fetch& fetch, const Use& use) {
  for (; first < end; first += AtOnce * step) {
    decltype(fetch(0)) fetched[AtOnce]{};
#pragma unroll
    for (int i = 0; i < AtOnce; ++i) {
      if (first + i * step < end) fetched[i] = fetch(first + i * step);
    }
#pragma unroll
    for (int i = 0; i < AtOnce; ++i) {
      if (first + i * step < end) use(first + i * step, fetched[i]);
    }
  }
}

/// Calls use(row, col, fetch(row, col)) for each cell, across the block.
template <int AtOnce, class Fetch, class Use>
__device__ inline void each_cell(Count rows, Count cols, const Fetch& fetch, const Use& use) {
  overlapped<AtOnce>(
      threadIdx.x, rows * cols, threads, [&](Count i) { return fetch(i / cols, i % cols); },
      [&](Count i, const auto& fetched) { use(i / cols, i % cols, fetched); });
}

/// Combines a value from each thread of a warp, or of the whole block, and gives each the result.
template <class T, class Combine>
__device__ inline T combined(T value, bool whole_block, const Combine& combine) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(~0U, value, distance));
  if (!whole_block) return value;
  __shared__ T of_warp[warps];
  __syncthreads();
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  value = of_warp[0];
  for (Count warp = 1; warp < warps; ++warp) value = combine(value, of_warp[warp]);
  return value;
}

struct Plus {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

__device__ inline void add_to(double* total, float own) {
  if (total == nullptr) return;
  const double sum = combined(static_cast<double>(own), true, Plus());
  if (threadIdx.x == 0) *total += sum;
}

}  // namespace oncoloom::compute::cuda
