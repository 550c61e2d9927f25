//! The least share of a cost that a tile can have, over real numbers of parts.

/// One axis of the grid of tiles.
#[derive(Clone, Copy)]
pub(super) struct GridAxis {
    pub least: f64,
    pub most: f64,
}

/// The axes of the field, the input channels and the output channels, and what else limits the tiles.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub axes: [GridAxis; 3],
    pub groups: f64,
    pub tiles: f64,
}

impl Grid {
    pub fn is_empty(&self) -> bool {
        self.least_tiles() > self.tiles || self.axes.iter().any(|axis| axis.least > axis.most)
    }

    fn least_tiles(&self) -> f64 {
        self.axes.iter().map(|axis| axis.least).product()
    }

    pub fn most_tiles(&self) -> f64 {
        self.axes
            .iter()
            .fold(self.groups, |tiles, axis| tiles * axis.most)
            .min(self.tiles)
    }

    /// The least share of a tile in `once`, plus `repeated` for each further part along its axis.
    pub fn least_share(&self, once: f64, repeated: [f64; 3]) -> f64 {
        // With this, more parts never raise the share, so the grid is as large as it can be.
        let repeated = repeated.map(|cost| cost.min(once));
        let tiles = self.most_tiles();
        let parts = (tiles / self.groups).max(self.least_tiles());
        // Free axes are best when their costs are level. Any level gives a bound, by Lagrange duality.
        let mut level = (parts * repeated.iter().product::<f64>()).cbrt();
        let mut best = once;
        for _ in 0..3 {
            let (mut total, mut product, mut free) = (once, 1.0, 0);
            for (axis, cost) in self.axes.iter().zip(repeated) {
                let own = (level / cost).max(axis.least).min(axis.most);
                free += u8::from(axis.least < own && own < axis.most);
                total += cost * (own - 1.0);
                product *= own;
            }
            let missing = parts / product;
            best = best.max(total + level * missing.ln());
            level *= match free {
                3 => break,
                _ if missing == 1.0 => break,
                2 => missing.sqrt(),
                _ => missing,
            };
        }
        best / tiles
    }
}
