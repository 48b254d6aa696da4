#pragma once

#include "rinn/cohort.hpp"

namespace oncoloom::rinn {

/// Adds to a model what its graph needs of the training `rows`, so that it can be read without them:
/// "carriers", how many have each alteration, and "carrier_shifts" (inputs x hidden), by how much the
/// alteration moves the last hidden layer in those tumours, on average.
void store_carriers(const Cohort& cohort, const Indices& rows, Archive& model);

}  // namespace oncoloom::rinn
