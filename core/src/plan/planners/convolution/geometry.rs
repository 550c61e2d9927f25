//! The sizes of a convolution, and the transforms that give the same result from other sizes.

use super::dimension::Dimension;
use smallvec::SmallVec;

/// The sets of up to three dimensions, by their bit masks. PopLibs lists the innermost first.
const SETS: [&[u8]; 8] = [&[], &[0], &[1], &[1, 0], &[2], &[2, 0], &[2, 1], &[2, 1, 0]];

/// The bytes of input channels that combining groups aims for: 1, 2 or 4 vectors.
const COMBINED_BYTES: [u64; 3] = [8, 16, 32];

/// The sizes of a convolution. Its channels are those of one group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConvGeometry {
    /// The samples.
    pub batch: u64,
    /// The convolutions that run side by side.
    pub groups: u64,
    /// The input channels.
    pub inputs: u64,
    /// The output channels.
    pub outputs: u64,
    pub(super) dimensions: SmallVec<[Dimension; 3]>,
}

/// A rewriting of a convolution. Its steps apply in the order of the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConvTransform {
    /// Whether the inputs and the weights change places.
    pub swap: bool,
    /// The dimensions whose kernel moves into the input channels, as in im2col.
    pub expand: &'static [u8],
    /// The dimensions whose outputs move into the output channels.
    pub flatten: &'static [u8],
    /// How many groups become one, with zeros for the weights between them.
    pub combine: u32,
}

/// Which plans a search considers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, crate::Param)]
pub enum Breadth {
    /// PopLibs' own.
    Usual,
    /// Also those that PopLibs guesses to be of no use: any dimensions to expand or flatten, and
    /// grains of the horizontal MAC that are rounded up to whole vectors.
    Wide,
}

impl ConvGeometry {
    /// The dimensions of the field, outermost first.
    pub fn dimensions(&self) -> &[Dimension] {
        &self.dimensions
    }

    /// The product of a figure of each dimension. It saturates.
    pub(super) fn field(&self, figure: impl Fn(&Dimension) -> u64) -> u64 {
        self.dimensions
            .iter()
            .map(figure)
            .fold(1, u64::saturating_mul)
    }

    /// The stored elements of the inputs, the weights and the outputs. They saturate.
    pub(super) fn elements(&self) -> [u64; 3] {
        [
            [self.batch, self.inputs, self.field(|it| it.input.size)],
            [self.inputs, self.outputs, self.field(|it| it.kernel.size)],
            [self.batch, self.outputs, self.field(|it| it.output.size)],
        ]
        .map(|sizes| sizes.into_iter().fold(self.groups, u64::saturating_mul))
    }

    /// The multiplies of a stored weight by a stored input. The count saturates.
    pub fn macs(&self) -> u64 {
        let sizes = [self.batch, self.groups, self.inputs, self.outputs];
        sizes
            .into_iter()
            .fold(self.field(Dimension::taps), u64::saturating_mul)
    }

    fn map(mut self, change: fn(Dimension) -> Dimension) -> Self {
        for dimension in &mut self.dimensions {
            *dimension = change(*dimension);
        }
        self
    }

    pub(super) fn backward(self) -> Self {
        Self {
            inputs: self.outputs,
            outputs: self.inputs,
            ..self
        }
        .map(Dimension::backward)
    }

    pub(super) fn weight_update(self) -> Self {
        Self {
            batch: self.inputs,
            inputs: self.batch,
            ..self
        }
        .map(Dimension::weight_update)
    }

    /// What transforms start from: vertices need two dimensions, and a dilation may wait.
    pub(super) fn prepared(mut self) -> Self {
        if self.dimensions.len() == 1 {
            self.dimensions.insert(0, Dimension::pointwise(1));
        }
        self.map(Dimension::with_dilation_deferred)
    }

    pub(super) fn swapped(self) -> Self {
        Self {
            batch: self.outputs,
            outputs: self.batch,
            ..self
        }
        .map(Dimension::swapped)
    }

    fn expanded(mut self, set: &[u8]) -> Self {
        for &which in set {
            let dimension = &mut self.dimensions[usize::from(which)];
            self.inputs = self.inputs.saturating_mul(dimension.kernel.kept());
            *dimension = Dimension::pointwise(dimension.output.size);
        }
        self
    }

    /// Expands the swapped convolution, whose batch is the output channels.
    fn flattened(self, set: &[u8]) -> Self {
        if set.is_empty() {
            return self;
        }
        let mut swapped = self.swapped().expanded(set);
        for &which in set {
            let dimension = &mut swapped.dimensions[usize::from(which)];
            swapped.batch *= dimension.output.size;
            *dimension = Dimension::pointwise(1);
        }
        swapped.swapped()
    }

    /// Joins the batch and the dimensions that are like it in the innermost of those.
    fn merged(mut self) -> Self {
        let mut alike = self.dimensions.iter_mut().filter(|it| it.is_like_batch());
        if let Some(innermost) = alike.next_back() {
            let mut size = innermost.input.size * std::mem::replace(&mut self.batch, 1);
            for outer in alike {
                size *= outer.input.size;
                (outer.input.size, outer.output.size) = (1, 1);
            }
            (innermost.input.size, innermost.output.size) = (size, size);
        }
        self
    }

    fn combined(self, factor: u64) -> Self {
        Self {
            groups: self.groups.div_ceil(factor),
            inputs: self.inputs * factor,
            outputs: self.outputs * factor,
            ..self
        }
    }

    /// The sets of dimensions whose members all pass a test.
    fn sets(&self, is_member: impl Fn(&Dimension) -> bool) -> impl Iterator<Item = &'static [u8]> {
        let sets = SETS.into_iter().take(1 << self.dimensions.len());
        sets.filter(move |set| {
            set.iter()
                .all(|&which| is_member(&self.dimensions[usize::from(which)]))
        })
    }

    /// Each transform that goes on from here, with its result. An element has so many bytes.
    pub(super) fn transforms(
        &self,
        swap: bool,
        bytes: u64,
        breadth: Breadth,
    ) -> Vec<(ConvTransform, Self)> {
        let is_wide = breadth == Breadth::Wide;
        let may_expand = |it: &Dimension| {
            *it != Dimension::pointwise(it.output.size)
                && (is_wide || it.input.size >= it.kernel.size)
        };
        let may_flatten = |it: &Dimension| match breadth {
            Breadth::Usual => it.output.size > 1 && it.input.size <= it.kernel.size,
            Breadth::Wide => *it != Dimension::pointwise(1),
        };

        let mut transforms = Vec::new();
        for expand in self.sets(may_expand) {
            let expanded = self.clone().expanded(expand);
            for flatten in expanded.sets(may_flatten) {
                let merged = expanded.clone().flattened(flatten).merged();
                let group_bytes = merged.inputs.saturating_mul(bytes);
                let is_narrow = merged.groups > 1 && group_bytes <= 4;
                let factors = COMBINED_BYTES
                    .into_iter()
                    .filter(|_| is_narrow)
                    .map(|it| it / group_bytes);
                for factor in std::iter::once(1).chain(factors) {
                    let transform = ConvTransform {
                        swap,
                        expand,
                        flatten,
                        combine: factor as u32,
                    };
                    transforms.push((transform, merged.clone().combined(factor)));
                }
            }
        }
        transforms
    }
}
