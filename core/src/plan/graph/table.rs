//! A table of constants, and where any run of its items lies.

use super::node::Range;
use crate::description::Interval;

/// The items, then the hull of each pair of those, and so on.
#[derive(Clone)]
pub(crate) struct Table(Vec<Vec<Range>>);

impl Table {
    /// There is at least one item.
    pub fn new(items: Vec<Range>) -> Self {
        let halved = |level: &Vec<Range>| {
            let hulls = level
                .chunks(2)
                .map(|pair| pair[0].hull(pair[pair.len() - 1]));
            (level.len() > 1).then(|| hulls.collect())
        };
        Self(std::iter::successors(Some(items), halved).collect())
    }

    /// Where the items at these indices lie. An index beyond the end counts as the last.
    pub fn range(&self, indices: Interval) -> Range {
        let most = self.0[0].len() as u64 - 1;
        let [mut first, mut last] =
            [indices.low, indices.high.max(indices.low)].map(|it| it.min(most) as usize);
        let mut hull = self.0[0][first];
        for level in &self.0 {
            // An end that is only half of its pair counts here, and the pairs between on the next level.
            hull = hull.hull(level[first]).hull(level[last]);
            if last - first < 2 {
                break;
            }
            (first, last) = (first.div_ceil(2), (last - 1) / 2);
        }
        hull
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_has_the_hull_of_its_items() {
        let items = Vec::from_iter((0..37_u64).map(|it| it * it * 7 % 101));
        let table = Table::new(items.iter().map(|&it| Interval::point(it).into()).collect());
        for (first, last) in (0..37).flat_map(|first| (first..37).map(move |last| (first, last))) {
            let run = || items[first..=last].iter().copied();
            let hull = Interval::new(run().min().unwrap(), run().max().unwrap());
            assert_eq!(
                table
                    .range(Interval::new(first as u64, last as u64))
                    .whole(),
                hull
            );
        }
    }
}
