#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace oncoloom;
  cli::Tool tool("oncoloom-cevae", "The causal effect of a gene's mutation on a pathway's activity");
  cevae::add_activity(tool);
  cevae::add_estimate(tool);
  cevae::add_hits(tool);
  cevae::add_tables(tool);
  cevae::add_simulate(tool);
  return tool.main(argc, argv);
}
