//! No more than a reduction takes on any tile, from the constants of its estimators.

use super::super::shape::ConvShape;
use crate::{Target, estimators::FanIns};

/// Where ranges of depths start. Within one, no stage has a smaller fan-in than at its start.
const BY_STAGES: [u32; 3] = [2, 16, 125];
const BY_FAN_INS: [u32; 12] = [2, 4, 6, 8, 10, 12, 16, 25, 36, 64, 100, 125];

/// The bytes that a worker adds at once.
const VECTOR_BYTES: f64 = 16.0;

pub(super) struct Reducing {
    /// Whether the first stage's adds are so few that one vector on each worker is a closer bound
    /// than sharing them out. If not, they are left for the caller to share out.
    pub has_idle_workers: bool,
    workers: f64,
    /// The partial sums of the whole layer, and those that fill a vector.
    sums: f64,
    lanes: f64,
}

impl Reducing {
    pub fn new(target: &Target, shape: &ConvShape, sum_bytes: f64, tiles: f64) -> Self {
        let (workers, bytes) = (
            f64::from(target.workers),
            f64::from(shape.vertex.vertex_partials.bytes()),
        );
        Self {
            has_idle_workers: 2.0 * sum_bytes < VECTOR_BYTES * workers * tiles,
            workers,
            sums: sum_bytes / bytes,
            lanes: VECTOR_BYTES / bytes,
        }
    }

    /// Ranges that hold every depth above 1, each with its cycles.
    pub fn by_depth(&self) -> impl Iterator<Item = ([f64; 2], f64)> {
        let starts: &[u32] = if self.has_idle_workers {
            &BY_FAN_INS
        } else {
            &BY_STAGES
        };
        let ends = starts[1..]
            .iter()
            .map(|&next| f64::from(next - 1))
            .chain([f64::INFINITY]);
        starts
            .iter()
            .zip(ends)
            .map(|(&start, end)| ([start.into(), end], self.cycles(start)))
    }

    fn cycles(&self, depth: u32) -> f64 {
        let FanIns {
            first,
            second,
            third,
        } = FanIns::of(depth);
        let later = [second, third].into_iter().filter(|&fan_in| fan_in > 1);
        let adds = later.clone().sum::<u32>() + if self.has_idle_workers { first } else { 0 };
        // Beside its adds, a stage takes this by the general vertex, and less by the contiguous one.
        let general = 38.0 * self.workers;
        let stage = general.min(33.0 + 25.0 * self.workers);
        let fills_no_vector = self.sums <= (self.lanes - 1.0) * f64::from(depth);
        let last = if fills_no_vector { general } else { stage };
        later.count() as f64 * stage + last + 2.0 * f64::from(adds) * self.workers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_fan_in_falls_below_that_at_the_start_of_its_range() {
        let fan_ins = |depth| {
            let FanIns {
                first,
                second,
                third,
            } = FanIns::of(depth);
            [first, second, third]
        };
        for starts in [&BY_STAGES[..], &BY_FAN_INS] {
            for depth in 2..30_000 {
                let start = starts[starts.partition_point(|&start| start <= depth) - 1];
                assert!(
                    fan_ins(start)
                        .iter()
                        .zip(fan_ins(depth))
                        .all(|(&least, own)| least <= own),
                    "{depth}"
                );
            }
        }
    }
}
