
/// Cycles of the busiest tile, when a tensor's blocks and depth are shared among tiles.
#[model]
const fn layer(target: &cyclecast::Target, blocks: u32, z: u32, block_tiles: u32, z_tiles: u32) -> u64 {
    require!(block_tiles * z_tiles <= target.tiles, "too many tiles");
    let blocks_per_worker = blocks.div_ceil(block_tiles * target.workers);
    let z_steps = z.div_ceil(z_tiles * 16);
    transpose(blocks_per_worker, z_steps, 4);
}
