#include "oncoloom/rinn/setting.hpp"

#include <cmath>

#include "oncoloom/core/error.hpp"
#include "oncoloom/rinn/model.hpp"

namespace oncoloom::rinn {

Setting Setting::load(const Archive& model) {
  if (!model.texts.contains("setting.lr")) {
    throw InputError(model.source + ": a model of format 1 does not hold the setting to train again with",
                     "train it again with this release");
  }
  const Architecture shape = Description::load(model).architecture;
  const Setting setting{.arch = shape.arch,
                        .activation = shape.activation,
                        .layers = shape.layers,
                        .hidden = shape.hidden,
                        .epochs = model.count("setting.epochs"),
                        .patience = model.count("setting.patience"),
                        .settle = model.number("setting.settle"),
                        .batch = model.count("setting.batch"),
                        .lr = model.number("setting.lr"),
                        .l1 = model.number("l1"),
                        .start = model.text("setting.start") == "cold" ? Start::cold : Start::warm};
  if (setting.epochs == 0 || setting.batch == 0 || setting.settle < 0 || setting.settle >= 1) {
    model.reject("setting");
  }
  return setting;
}

void Setting::store(Archive& model) const {
  model.set_number("setting.epochs", static_cast<double>(epochs));
  model.set_number("setting.patience", static_cast<double>(patience));
  model.set_number("setting.settle", settle);
  model.set_number("setting.batch", static_cast<double>(batch));
  model.set_number("setting.lr", lr);
  model.texts["setting.start"] = start == Start::cold ? "cold" : "warm";
}

// The evidence for a weight grows with the square root of the samples. The gradient of an output weight
// falls with the number of genes, and that of an input weight does not; the exponent lies between.
// On real tumours, half this factor overfits and twice it starts to cost accuracy.
double default_l1(std::size_t samples, std::size_t genes) {
  return 0.08 / (std::pow(static_cast<double>(genes), 0.75) * std::sqrt(static_cast<double>(samples)));
}

}  // namespace oncoloom::rinn
