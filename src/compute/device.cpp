#include "oncoloom/compute/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <semaphore>
#include <utility>

#include "compute/cuda/operations.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::compute {
namespace {

using Turns = std::counting_semaphore<>;

/// A thread's place among those that train on the GPU.
struct Seat {
  Turns* turns = nullptr;  ///< On the CPUs. Null outside train_together().
  std::size_t room = 0;    ///< How many networks it may train at once.
  bool has_turn = false;
};
constinit thread_local Seat seat;

/// Takes a seat and a turn.
class Seated {
 public:
  Seated(Turns& turns, std::size_t room) : earlier_(std::exchange(seat, {&turns, room, true})) {
    turns.acquire();
  }
  Seated(const Seated&) = delete;
  Seated& operator=(const Seated&) = delete;
  ~Seated() { std::exchange(seat, earlier_).turns->release(); }

 private:
  Seat earlier_;
};

/// More units than blocks, since some are always on the host.
std::size_t room_on_gpu(double bytes) {
  constexpr double usable = 0.8;  // the rest is for the data that units share
  const cuda::Card& card = cuda::card();
  const double fitting = usable * card.free_bytes / std::max(bytes, 1.0);
  if (fitting < 1) {
    throw Error(fmt::format("a network needs about {}, but the GPU has {} free", spell_bytes(bytes),
                            spell_bytes(card.free_bytes)),
                "choose a smaller model, or pass --device cpu");
  }
  return static_cast<std::size_t>(
      std::min(fitting, KNOB("OVER", 150) / 100.0 * static_cast<double>(card.blocks)));
}

}  // namespace

std::string device_name(Device device) {
  return device == Device::cuda ? cuda::card().name : vector_target();
}

void train_together(Device device, std::size_t count, const std::function<void(std::size_t)>& work,
                    std::size_t at_once, double bytes) {
  if (device == Device::cpu || count == 0) return parallel_for(count, work, at_once);
  Turns own_turns(thread_count());
  Turns& turns = seat.turns != nullptr ? *seat.turns : own_turns;
  const std::size_t room = std::min(at_once, seat.turns != nullptr ? seat.room : room_on_gpu(bytes));
  const std::size_t workers = std::min(room, count);
  const int threads_each = std::max(1, thread_count() / static_cast<int>(workers));
  const Waiting waiting;
  on_own_threads(count, workers, [&](std::size_t i) {
    const Seated seated(turns, room / workers);
    const Threads threads(threads_each);
    work(i);
  });
}

Device chosen_device() { return seat.turns != nullptr ? Device::cuda : Device::cpu; }

struct OnDevice::State {
  cuda::Queue queue;
};

OnDevice::OnDevice() {
  if (chosen_device() == Device::cpu || on_gpu()) return;
  state_ = std::make_unique<State>();
  cuda::queue = &state_->queue;
}

OnDevice::~OnDevice() {
  if (!state_) return;
  state_->queue.spelt = {};
  cuda::queue = nullptr;
}

bool on_gpu() { return cuda::queue != nullptr; }

Resident::Resident(View host) : View(host) {
  if (!on_gpu()) return;
  copy_ = Tensor(host.rows, host.cols);
  cuda::queue->upload(host.address, host.stride, cuda::cells(copy_));
  cuda::queue->finish();
  View::operator=(copy_);
}

Waiting::Waiting() : had_turn_(std::exchange(seat.has_turn, false)) {
  if (had_turn_) seat.turns->release();
}

Waiting::~Waiting() {
  if (had_turn_) seat.turns->acquire();
  seat.has_turn = had_turn_;
}

}  // namespace oncoloom::compute
