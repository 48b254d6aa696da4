#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace oncoloom;
  cli::Tool tool("oncoloom-cae", "A small panel of features that rebuilds the whole profile");
  cae::add_select(tool);
  cae::add_evaluate(tool);
  cae::add_compare(tool);
  cae::add_tune(tool);
  cae::add_overlap(tool);
  cae::add_reconstruct(tool);
  cae::add_simulate(tool);
  return tool.main(argc, argv);
}
