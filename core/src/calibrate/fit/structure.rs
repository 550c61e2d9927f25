//! What the rows can tell apart, and how well.

use super::Quadratic;
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use petgraph::unionfind::UnionFind;

/// The free unknowns, as a basis and those that only repeat it.
pub struct Structure {
    pub basis: Vec<usize>,
    /// The others, each with the weighted sum of the basis that its column equals. That is empty
    /// if no row depends on it.
    pub repeats: Vec<(usize, Vec<(usize, f64)>)>,
    /// For each of the basis, its variance at a noise of 1.
    pub variances: Vec<f64>,
}

impl Structure {
    /// An unknown is a mix of others if less than `min_pivot` of its square lies outside them.
    pub fn of(quadratic: &Quadratic, free: &[bool], min_pivot: f64) -> Self {
        let (paid, unpaid): (Vec<_>, Vec<_>) = free
            .iter()
            .positions(|&free| free)
            .partition(|&id| quadratic.gram[(id, id)] > 0.0);
        let (gram, scales) = quadratic.normalised(&paid);
        let (kept, lower) = factorise(gram.clone(), min_pivot);
        let identity = DMatrix::identity(kept.len(), kept.len());
        let root = lower.solve_lower_triangular(&identity).unwrap_or(identity);
        let repeats = (0..paid.len()).filter(|at| !kept.contains(at)).map(|at| {
            let mix = root.tr_mul(&(&root * gram.column(at).select_rows(&kept)));
            let shares = kept
                .iter()
                .zip(&mix)
                .filter(|(_, share)| share.abs() > min_pivot.sqrt());
            (
                paid[at],
                shares
                    .map(|(&own, share)| (paid[own], share * scales[own] / scales[at]))
                    .collect(),
            )
        });
        Self {
            repeats: repeats
                .chain(unpaid.into_iter().map(|id| (id, Vec::new())))
                .collect(),
            variances: kept
                .iter()
                .zip(root.column_iter())
                .map(|(&at, column)| column.norm_squared() * scales[at].powi(2))
                .collect(),
            basis: kept.into_iter().map(|at| paid[at]).collect(),
        }
    }

    /// The sets of two or more that cannot be told apart, in source order.
    pub fn groups(&self, unknowns: usize) -> Vec<Vec<usize>> {
        let mut sets = UnionFind::new(unknowns);
        for (id, mix) in &self.repeats {
            for &(other, _) in mix {
                sets.union(*id, other);
            }
        }
        let groups = (0..unknowns)
            .into_group_map_by(|&id| sets.find(id))
            .into_values();
        groups.filter(|group| group.len() > 1).sorted().collect()
    }

    /// The sum that the rows do determine, for one of the basis.
    pub fn sum(&self, basic: usize) -> Vec<(usize, f64)> {
        let others = self
            .repeats
            .iter()
            .filter_map(|(id, mix)| Some((*id, mix.iter().find(|&&(own, _)| own == basic)?.1)));
        [(basic, 1.0)].into_iter().chain(others).collect()
    }

    /// Whether a row with this gradient shows something that the others do not.
    pub fn is_news(&self, gradient: &[f64]) -> bool {
        self.repeats.iter().any(|(id, mix)| {
            let parts = || mix.iter().map(|&(other, share)| share * gradient[other]);
            let size = gradient[*id] + parts().map(f64::abs).sum::<f64>();
            (gradient[*id] - parts().sum::<f64>()).abs() > 1e-4 * size
        })
    }
}

/// Cholesky's factor of the columns that are independent, and which those are. Of good pivots it
/// takes the first, so that reports follow the source.
fn factorise(mut rest: DMatrix<f64>, min_pivot: f64) -> (Vec<usize>, DMatrix<f64>) {
    let (mut kept, mut columns) = (Vec::new(), Vec::<DVector<f64>>::new());
    loop {
        let diagonal = rest.diagonal();
        let enough = min_pivot.max(diagonal.iter().copied().fold(0.0, f64::max) / 16.0);
        let Some(pivot) = diagonal.iter().position(|&square| square >= enough) else {
            let lower = DMatrix::from_fn(kept.len(), kept.len(), |i, j| {
                if j <= i { columns[j][kept[i]] } else { 0.0 }
            });
            return (kept, lower);
        };
        let column = rest.column(pivot) / diagonal[pivot].sqrt();
        rest.ger(-1.0, &column, &column, 1.0);
        kept.push(pivot);
        columns.push(column);
    }
}
