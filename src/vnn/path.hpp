#pragma once

#include <memory>

#include "oncoloom/vnn/readout_network.hpp"
#include "vnn/markers.hpp"
#include "vnn/screen.hpp"

namespace oncoloom::vnn {

/// The default network on some of a screen's pairs, along a path of rising penalties.
class Path {
 public:
  /// The screen and the options must outlive it. Genes that none of the pairs' cell lines has, or that all
  /// have, are left out from the start.
  Path(const Screen& screen, const Indices& rows, const Options& options, Random random);

  /// Adam on the whole ontology.
  void start(Monitor&& monitor);
  /// Rounds of PALM, compaction and a little Adam, until at most `terms` are left or the rounds run out.
  void prune_to(std::size_t terms, Monitor&& monitor);

  [[nodiscard]] const Measured& measured() const { return measured_; }
  [[nodiscard]] const Ontology& ontology() const { return network_->ontology(); }
  /// Among the genes that are left, numbered as the screen has them.
  [[nodiscard]] Markers markers() const;

  /// A copy of the network, trained to the end and with its readout. The path can go on afterwards.
  /// Its markers' effects have a slope of one.
  [[nodiscard]] Archive model(bool with_fingerprints, Monitor&& monitor) const;

 private:
  enum class Rate : bool { constant, falling };
  [[nodiscard]] nn::History adam(ReadoutNetwork& network, std::size_t epochs, double rate, Rate schedule,
                                 Monitor& monitor) const;
  void palm_round(std::size_t terms);
  [[nodiscard]] Indices genes_left() const;

  const Screen& screen_;
  const Options& options_;
  Measured measured_;
  BitMatrix genotypes_;
  MarkerSearch search_;
  std::unique_ptr<ReadoutNetwork> network_;
  nn::History history_;
  std::size_t round_ = 0;
  std::optional<float> gate_step_, block_step_;
};

}  // namespace oncoloom::vnn
