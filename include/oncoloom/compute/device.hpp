#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "oncoloom/compute/buffer.hpp"

/// Where networks train. On a GPU each unit of work has a thread, which only writes down its operations and
/// then waits, so that hundreds of units run together on a few CPUs.
namespace oncoloom::compute {

enum class Device : std::uint8_t { cpu, cuda };

/// What does the arithmetic, such as "AVX2" or "NVIDIA H100". Throws an Error if the device is not there.
[[nodiscard]] std::string device_name(Device device);

/// parallel_for() for work that trains networks. On a GPU, as many calls run at once as keep it busy and fit
/// its memory at `bytes` each, though no more use a CPU at a time than thread_count().
void train_together(Device device, std::size_t count, const std::function<void(std::size_t)>& work,
                    std::size_t at_once = SIZE_MAX, double bytes = 0);

/// The device of the train_together() that this thread works for; otherwise the CPU.
[[nodiscard]] Device chosen_device();

/// While it lives, this thread's new buffers and its operations are on the chosen device. Operations may then
/// use no buffer of the host's, and the other way round. Only those that RINN, CEVAE and the autoencoder
/// train with exist on a GPU. There, products keep 11 bits of their factors (TF32), and all else is as on a
/// CPU.
class OnDevice {
 public:
  OnDevice();
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether this thread's operations go to a GPU.
[[nodiscard]] bool on_gpu();

/// A view of the host's, for operations to read: itself, or on a GPU a copy, which any unit may use.
class Resident : public View {
 public:
  explicit Resident(View host);

 private:
  Tensor copy_;
};

/// While it lives, another unit may have this thread's CPU. A unit needs one to wait for anything, such as a
/// lock, that another may hold while it waits for the GPU.
class Waiting {
 public:
  Waiting();
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();

 private:
  bool had_turn_;
};

}  // namespace oncoloom::compute
#include <cstdlib>
#define KNOB(name, usual)                                                               \
  [] {                                                                                  \
    static const long value = std::getenv(name) ? std::atol(std::getenv(name)) : usual; \
    return value;                                                                       \
  }()
