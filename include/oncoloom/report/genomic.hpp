#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oncoloom/report/figures.hpp"

/// The figures of an association study. They stay small however many tests or leaves they are given.
namespace oncoloom::report {

/// Each series' p-values against those of chance, on a scale of -log10.
struct QuantilePlot {
  std::string label;
  Names names;
  std::vector<std::vector<double>> p;
};

struct Manhattan {
  struct Test {
    Index chromosome = 0;  ///< Among `chromosomes`.
    std::int64_t position = 0;
    double p = 1;
    bool significant = false;
    Index name = 0;  ///< Among `names`. The leading significant ones are written, each once.
  };
  std::string label;
  Names chromosomes;
  Names names;
  std::vector<Test> tests;
};

struct Dendrogram {
  std::string label;        ///< Of the heights.
  Names leaves;             ///< Written if they fit.
  Indices clusters;         ///< For each leaf; they colour the branches.
  std::vector<Merge> tree;  ///< Lowest first.
};

[[nodiscard]] std::string svg(const QuantilePlot& figure);
[[nodiscard]] std::string svg(const Manhattan& figure);
[[nodiscard]] std::string svg(const Dendrogram& figure);

}  // namespace oncoloom::report
