#include "compute/cuda/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "compute/cuda/kernel.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::compute::cuda {
namespace {

void check(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) {
    throw Error("the GPU is out of memory", "use one that no other job is using, or a smaller model");
  }
  if (status != cudaSuccess) throw Error(fmt::format("the GPU failed: {}", cudaGetErrorString(status)));
}

Card open_card() {
  // With the usual eight hardware queues, a launch would wait for those of unrelated streams.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  cudaDeviceProp properties{};
  if (const cudaError_t status = cudaGetDeviceProperties(&properties, 0); status != cudaSuccess) {
    throw Error(fmt::format("found no GPU to use: {}", cudaGetErrorString(status)),
                "see what nvidia-smi and CUDA_VISIBLE_DEVICES say, or pass --device cpu");
  }
  int blocks = 0;
  if (const cudaError_t status = load_kernel(blocks); status != cudaSuccess) {
    throw Error(fmt::format("cannot run on the {} (compute capability {}.{}): {}", properties.name,
                            properties.major, properties.minor, cudaGetErrorString(status)),
                "it needs 8.0 or later, and a build whose CMAKE_CUDA_ARCHITECTURES include it");
  }
  std::size_t free_bytes = 0;
  std::size_t all_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &all_bytes));
  return {properties.name, static_cast<std::size_t>(blocks * properties.multiProcessorCount),
          static_cast<double>(free_bytes)};
}

/// Gathers the chunks that units post into launches, and tells each unit when its chunk has ended.
class Gpu {
 public:
  Gpu() {
    check(cudaStreamCreateWithFlags(&for_memory_, cudaStreamNonBlocking));
    for (cudaStream_t& stream : streams_) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    cudaMemPool_t pool = nullptr;
    check(cudaDeviceGetDefaultMemPool(&pool, 0));
    std::uint64_t kept_bytes = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
    std::thread([this] { serve(); }).detach();
  }

  [[nodiscard]] void* allocate(std::size_t bytes) const {
    void* address = nullptr;
    check(cudaMallocAsync(&address, bytes, for_memory_));
    return address;
  }
  void release(void* address) const { static_cast<void>(cudaFreeAsync(address, for_memory_)); }

  Parcel& borrow() {
    const std::scoped_lock lock(stock_mutex_);
    if (spare_.empty()) restock();
    Parcel& parcel = *spare_.back();
    spare_.pop_back();
    ++on_loan_;
    return parcel;
  }
  void give_back(Parcel& parcel) {
    const std::scoped_lock lock(stock_mutex_);
    spare_.push_back(&parcel);
    --on_loan_;
  }

  void post(Parcel& parcel) {
    parcel.chunk->done = 0;
    const std::scoped_lock lock(post_mutex_);
    posted_.push_back(&parcel);
    news_.notify_one();
  }

  const Card card = open_card();
  std::atomic<cudaError_t> health = cudaSuccess;

 private:
  void restock() {
    constexpr std::size_t count = 32;
    void* chunks = nullptr;
    check(cudaHostAlloc(&chunks, count * sizeof(Chunk), cudaHostAllocMapped));
    auto* counters = static_cast<Counters*>(allocate(count * sizeof(Counters)));
    check(cudaMemsetAsync(counters, 0, count * sizeof(Counters), for_memory_));
    for (std::size_t i = 0; i < count; ++i) {
      Parcel& parcel = parcels_.emplace_back();
      parcel.chunk = static_cast<Chunk*>(chunks) + i;
      parcel.chunk->counters = counters + i;
      spare_.push_back(&parcel);
    }
  }

  void note(cudaError_t status) {
    if (status != cudaSuccess && status != cudaErrorNotReady && health == cudaSuccess) health = status;
  }

  [[noreturn]] void serve() {
    for (;; std::this_thread::sleep_for(std::chrono::microseconds(10))) {
      {
        std::unique_lock lock(post_mutex_);
        news_.wait(lock, [&] { return posted_.size() + ready_.size() + running_.size() > 0; });
        ready_.append_range(posted_);
        posted_.clear();
      }
      launch();
      std::erase_if(running_, [&](Parcel* parcel) {
        if (std::atomic_ref(parcel->chunk->done) == 0 && health == cudaSuccess) return false;
        parcel->ended.release();
        return true;
      });
    }
  }

  void launch() {
    std::size_t idle = 0;
    std::size_t chosen = 0;
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      const cudaError_t status = busy_[i] ? cudaStreamQuery(streams_[i]) : cudaSuccess;
      note(status);
      busy_[i] = status == cudaErrorNotReady;
      if (busy_[i]) continue;
      ++idle;
      chosen = i;
    }
    // A launch holds its stream until its last block ends, so launches grow as streams become scarce.
    if (ready_.empty() || idle == 0 || 2 * ready_.size() * idle < running_.size()) return;

    const std::size_t units = std::max<std::size_t>(1, on_loan_ / parcels_per_unit);
    const std::size_t share = (card.blocks + units - 1) / units;
    Launch launch{};
    std::size_t blocks = 0;
    for (; !ready_.empty(); ready_.pop_front()) {
      Chunk& chunk = *ready_.front()->chunk;
      chunk.team = static_cast<Count>(std::min(share, ready_.front()->widest));
      if (blocks + chunk.team > Launch::most_blocks) break;
      if (chunk.team == 1) {
        chunk.segments[0].end = chunk.segments[chunk.segment_count - 1].end;
        chunk.segment_count = 1;
      }
      std::fill_n(launch.chunks + blocks, chunk.team, &chunk);
      blocks += chunk.team;
      running_.push_back(ready_.front());
    }
    note(cudaStreamSynchronize(for_memory_));
    note(start_kernel(launch, blocks, streams_[chosen]));
    busy_[chosen] = true;
  }

  cudaStream_t for_memory_ = nullptr;

  std::mutex stock_mutex_;
  std::deque<Parcel> parcels_;
  std::vector<Parcel*> spare_;
  std::atomic<std::size_t> on_loan_ = 0;

  std::mutex post_mutex_;
  std::condition_variable news_;
  std::vector<Parcel*> posted_;

  // The serving thread's own.
  std::array<cudaStream_t, 30> streams_{};
  std::array<bool, 30> busy_{};
  std::deque<Parcel*> ready_;
  std::vector<Parcel*> running_;
};

/// Never destroyed, as its thread is still waiting when the process ends.
Gpu& the_gpu() {
  static Gpu& gpu = *new Gpu;
  return gpu;
}

}  // namespace

const Card& card() { return the_gpu().card; }
void* allocate(std::size_t bytes) { return the_gpu().allocate(bytes); }
void release(void* address) { the_gpu().release(address); }
Parcel& borrow_parcel() { return the_gpu().borrow(); }
void give_back(Parcel& parcel) { the_gpu().give_back(parcel); }
void post(Parcel& parcel) { the_gpu().post(parcel); }
void check_health() { check(the_gpu().health); }

}  // namespace oncoloom::compute::cuda
