#pragma once

#include "vnn/screen.hpp"

namespace oncoloom::vnn {

/// DrugCell's network as the authors train it, and as they prune it if the options have rounds.
[[nodiscard]] Archive fit_as_published(const Screen& screen, const Indices& rows, const Options& options,
                                       run::Unit& unit);

/// The same network, unpruned, as a fair competitor: shuffled batches, scaled responses, statistics from all
/// the rows, and the epoch that does best on a tenth of them. By default it takes about 1,500 steps.
[[nodiscard]] Archive fit_drugcell(const Screen& screen, const Indices& rows,
                                   std::optional<std::size_t> epochs, run::Unit& unit);

}  // namespace oncoloom::vnn
