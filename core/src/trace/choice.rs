//! Chooses a view by what the trace holds: the dearest vertex, or the split that grew most.

use super::{Error, Splits, Tiles, Trace, Vertex, View, count::Vertices};
use std::cmp::Reverse;

impl Trace {
    /// The vertices that some tiles ran, the one with the most cycles first.
    pub fn vertices_by_cost(&self, tiles: Tiles) -> Vec<Vertex> {
        let tiles = self.tiles.iter().filter(|tile| tiles.may_show(tile.number));
        let mut vertices = Vertices::of(tiles.flat_map(|tile| &tile.records));
        vertices.sort_by_key(|vertex| Reverse(vertex.cycles));
        vertices
    }

    /// The slowest tile among those that ran a vertex in its first split, which must have been kept.
    pub fn slowest_with(&self, vertex: &Vertex) -> Result<Option<u32>, Error> {
        let mut runs = Vec::new();
        for tile in &self.tiles {
            let records = tile.records(Splits::One(vertex.first_split))?;
            let ran = records.iter().flat_map(|record| &record.vertices);
            let own = ran.filter(|run| run.label == vertex.label);
            runs.extend(own.map(|run| (Reverse(run.cycles), tile.number)));
        }
        Ok(runs.into_iter().min().map(|(_, tile)| tile))
    }

    /// Checks that this trace has each tile and split of a view that an earlier one has.
    pub fn check_covers(&self, earlier: &Self, view: View) -> Result<(), Error> {
        for (tile, had) in earlier
            .tiles()
            .filter(|&(tile, _)| view.tiles.may_show(tile))
        {
            let splits = self.tile(tile).map_or(0, |tile| tile.splits());
            let is_missing = match view.splits {
                Splits::All => splits < had,
                Splits::One(split) => (splits..had).contains(&split),
            };
            if is_missing {
                return Err(Error::Missing {
                    tile,
                    splits,
                    earlier: had,
                });
            }
        }
        Ok(())
    }

    /// Of the splits that both traces have, the one whose cycles grew by the greatest factor since
    /// the earlier trace. Both must have kept every split.
    pub fn most_grown_split(&self, earlier: &Self, tiles: Tiles) -> Result<u64, Error> {
        let (mut worst, mut most) = (0, f64::MIN);
        for split in 0..self.split_count().min(earlier.split_count()) {
            let (before, after) = (
                earlier.cycles_in(tiles, split)?,
                self.cycles_in(tiles, split)?,
            );
            let growth = after as f64 / before as f64;
            if before > 0 && growth > most {
                (worst, most) = (split, growth);
            }
        }
        Ok(worst)
    }

    fn cycles_in(&self, tiles: Tiles, split: u64) -> Result<u64, Error> {
        let spread = self.spread(Splits::One(split))?;
        Ok(match tiles {
            Tiles::Slowest => spread.max,
            Tiles::All => spread.total,
            Tiles::One(number) => {
                let tile = spread.tiles.iter().find(|each| each.tile == number);
                tile.map_or(0, |tile| tile.cycles)
            }
        })
    }
}
