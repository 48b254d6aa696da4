#include "compute/cuda/kernel.hpp"
#include "compute/cuda/passes.cuh"
#include "compute/cuda/product.cuh"

namespace oncoloom::compute::cuda {
namespace {

__device__ __forceinline__ void perform(const Operation& operation) {
  const Cells a = operation.a;
  switch (operation.kind) {
    case Kind::product:
      return operation.aligned ? product<true>(operation) : product<false>(operation);
    case Kind::pass:
      return operation.aligned ? pass<true>(operation) : pass<false>(operation);
    case Kind::transfer:
      return assign(operation.out, [&](Count row, Count col) { return __ldcv(cell(a, row, col)); });
    case Kind::transpose:
      return assign(operation.out, [&](Count row, Count col) { return *cell(a, col, row); });
    case Kind::gather_cols:
      return assign(operation.out, [&, cols = global(operation.rows)](Count row, Count col) {
        return *cell(a, row, cols[col]);
      });
    case Kind::mark_ones:
      return mark_ones(operation.out, operation.rows, operation.ones);
    case Kind::softmax:
      return softmax(a, operation.noise, operation.number, operation.out);
    case Kind::softmax_backward:
      return softmax_backward(a, operation.number, operation.out);
    case Kind::gaussian_loss:
      return gaussian_loss(operation);
    case Kind::sample_gaussian:
      return sample_gaussian(operation);
    case Kind::sample_gaussian_backward:
      return sample_gaussian_backward(operation);
    case Kind::absolute_sum:
      return absolute_sum(operation.out, operation.total);
    case Kind::move_total:
      if (auto* from = reinterpret_cast<double*>(a.at); threadIdx.x == 0) {
        *operation.total += *from;
        *from = 0;
      }
  }
}

/// Each read of the host's memory takes microseconds, so it fetches several operations.
__device__ __forceinline__ void perform(const Chunk& chunk, Segment segment) {
  constexpr Count at_once = 16;
  constexpr Count words = sizeof(Operation) / sizeof(unsigned long long);
  __shared__ unsigned long long fetched[at_once * words];
  for (Count first = segment.first; first < segment.end; first += at_once) {
    const Count count = min(at_once, segment.end - first);
    const auto* from = reinterpret_cast<const unsigned long long*>(chunk.bytes) + first * words;
    overlapped<2>(
        threadIdx.x, count * words, threads, [&](Count i) { return __ldcv(from + i); },
        [&](Count i, unsigned long long word) { fetched[i] = word; });
    __syncthreads();
    for (Count i = 0; i < count; ++i) {
      perform(reinterpret_cast<const Operation*>(fetched)[i]);
      __syncthreads();
    }
  }
}

/// The next segment that no block has taken, once it may start; an empty one if there is none. A block waits
/// only for segments that running blocks have taken, so a team need not start together.
__device__ Segment take_segment(const volatile Chunk& chunk) {
  Counters& counters = *chunk.counters;
  const Count ticket = atomicAdd(&counters.taken, 1);
  if (ticket >= chunk.segment_count) return {};
  const volatile Segment& own = chunk.segments[ticket];
  const Segment segment{own.first, own.end, own.after};
  while (static_cast<volatile Count&>(counters.ended) < segment.after) __nanosleep(200);
  __threadfence();
  return segment;
}

#ifndef BLOCKS
#define BLOCKS 2
#endif
__global__ void __launch_bounds__(threads, BLOCKS) run_chunks(const __grid_constant__ Launch launch) {
  Chunk& chunk = *launch.chunks[blockIdx.x];
  volatile Chunk& header = chunk;
  __shared__ Segment segment;
  for (;;) {
    if (threadIdx.x == 0) segment = take_segment(header);
    __syncthreads();
    if (segment.first == segment.end) break;
    perform(chunk, segment);
    if (threadIdx.x == 0) {
      __threadfence_system();
      atomicAdd(&header.counters->ended, 1);
    }
  }
  if (threadIdx.x != 0) return;
  Counters& counters = *header.counters;
  const Count team = header.team;
  __threadfence();
  if (atomicAdd(&counters.left, 1) + 1 < team) return;
  counters = {};
  __threadfence_system();
  header.done = 1;
}

}  // namespace

cudaError_t load_kernel(int& blocks) {
  const cudaError_t status =
      cudaFuncSetAttribute(run_chunks, cudaFuncAttributeMaxDynamicSharedMemorySize, staging_bytes);
  if (status != cudaSuccess) return status;
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, run_chunks, threads, staging_bytes);
}

cudaError_t start_kernel(const Launch& launch, std::size_t blocks, cudaStream_t stream) {
  void* arguments[] = {const_cast<Launch*>(&launch)};
  return cudaLaunchKernel(run_chunks, static_cast<unsigned>(blocks), threads, arguments, staging_bytes,
                          stream);
}

}  // namespace oncoloom::compute::cuda
