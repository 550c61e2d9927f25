// Chooses a tile size with an exported model, as a compiler's tiling pass would.

#include <cstdint>
#include <iostream>

#include "costs.hpp"

static_assert(chip::scale(chip::SMALL, 1000, 64) == 356);

int main() {
  std::uint32_t best_tile = 0;
  std::uint64_t best_cycles = UINT64_MAX;
  for (std::uint32_t tile = 8; tile <= 4096; tile *= 2) {
    // The largest tiles do not fit, and have no cost.
    const auto cycles = chip::scale_checked(chip::SMALL, 10000, tile);
    if (cycles && *cycles < best_cycles) {
      best_tile = tile;
      best_cycles = *cycles;
    }
  }
  std::cout << "tiles of " << best_tile << " take " << best_cycles << " cycles\n";
}
