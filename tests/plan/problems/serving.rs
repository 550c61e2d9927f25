//! Serving a language model from two pools of GPUs, one for prompts and one for decoding. All figures
//! are made up.

use cyclecast::{Param, model};

const WEIGHT_BYTES: u64 = 140_000_000_000;
const GPU_BYTES: u64 = 80_000_000_000;
const CACHE_BYTES_PER_TOKEN: u64 = 327_680;
const LAYERS: u64 = 80;

/// The requests.
#[derive(Clone, Copy, Param)]
pub struct Load {
    pub per_second: u32,
    pub prompt: u32,
    pub answer: u32,
}

/// A pool of equal replicas.
#[derive(Clone, Copy, Param)]
pub struct Pool {
    pub replicas: u32,
    pub tensor: u32,
    pub pipeline: u32,
    /// The tokens of one step.
    pub batch: u32,
}

/// The microseconds of one stage of one step, which reads so many tokens of cache.
#[model]
pub const fn stage(pool: &Pool, cached: u64) -> u64 {
    let bytes = (WEIGHT_BYTES + cached * CACHE_BYTES_PER_TOKEN).div_ceil(LAYERS * pool.tensor);
    let math = (WEIGHT_BYTES / LAYERS * pool.batch.next_multiple_of(16))
        .div_ceil(pool.tensor * 500_000_000);
    let reduce = 8 * pool.tensor.ilog2()
        + (65_536 * pool.batch * (pool.tensor - 1)).div_ceil(pool.tensor * 300_000);
    require!(
        LAYERS * bytes.div_ceil(pool.pipeline) + cached * CACHE_BYTES_PER_TOKEN / pool.tensor
            <= GPU_BYTES,
        "the weights and the cache must fit"
    );
    cost!(LAYERS.div_ceil(pool.pipeline) * (math.max(bytes.div_ceil(3_000_000)) + reduce) + 200);
}

/// The GPUs that keep up with the load.
#[model]
pub const fn gpus(load: &Load, prefill: &Pool, decode: &Pool) -> u64 {
    require!(
        load.per_second * load.prompt * stage(prefill, load.prompt)
            <= 900_000 * prefill.replicas * prefill.batch,
        "prompts must not queue"
    );
    require!(
        load.per_second * load.answer * stage(decode, decode.batch * (load.prompt + load.answer))
            <= 900_000 * decode.replicas * decode.batch,
        "answers must not queue"
    );
    cost!(
        prefill.replicas * prefill.tensor * prefill.pipeline,
        "prefill"
    );
    cost!(decode.replicas * decode.tensor * decode.pipeline, "decode");
}

/// The microseconds of a whole request.
#[model]
pub const fn request(load: &Load, prefill: &Pool, decode: &Pool) -> u64 {
    let chunks = load.prompt.div_ceil(prefill.batch) + prefill.pipeline - 1;
    cost!(chunks * stage(prefill, load.prompt), "prefill");
    let links = prefill.tensor.min(decode.tensor);
    cost!(
        (load.prompt * CACHE_BYTES_PER_TOKEN).div_ceil(links * 25_000),
        "transfer"
    );
    let step = stage(decode, decode.batch * (load.prompt + load.answer));
    cost!(load.answer * decode.pipeline * step, "decode");
}
