#pragma once

#include "compute/cuda/program.hpp"

/// The block's shape, and the instructions that CUDA C++ has no words for.
namespace oncoloom::compute::cuda {

constexpr Count threads = 256;
constexpr Count warps = threads / 32;

extern __shared__ __align__(128) float staging[];

/// An address that was read from memory might be of any space, which makes its loads slower.
template <class T>
__device__ inline T* global(T* address) {
  __builtin_assume(__isGlobal(address));
  return address;
}

/// Starts to copy `bytes` to shared memory, and zeroes the rest of `Size`.
template <int Size>
__device__ inline void start_copy(float* to, const float* from, Count bytes) {
  asm volatile(
      "cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(static_cast<Count>(__cvta_generic_to_shared(to))),
      "l"(from), "n"(Size), "r"(bytes));
}
__device__ inline void end_group_of_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
/// Waits until no more than `Groups` of this thread's groups are unfinished.
template <int Groups>
__device__ inline void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Groups) : "memory");
}

/// The warp's c (16 x 8) += a (16 x 8) b (8 x 8), on the leading 11 bits of each factor. Lane 4g + t holds
/// a(g, t), a(g + 8, t), a(g, t + 4), a(g + 8, t + 4); b(t, g), b(t + 4, g); and c's columns 2t and 2t + 1
/// of rows g and g + 8.
__device__ inline void multiply_fragments(const float (&a)[4], const float (&b)[2], float& c0, float& c1,
                                          float& c2, float& c3) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
      : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
        "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
}

}  // namespace oncoloom::compute::cuda
