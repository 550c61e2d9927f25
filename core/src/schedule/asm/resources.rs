//! What a file declares of each kernel: its registers, its LDS and the size of its workgroups.
//!
//! The figures stand in the `.amdhsa_kernel` descriptor, which the hardware reads, and again in the
//! YAML of `.amdgpu_metadata`. Only the YAML has the workgroup.

use rustc_hash::FxHashMap;

/// `vcc`, `flat_scratch` and `xnack_mask`, which a descriptor leaves out of its count.
const RESERVED_SGPRS: u32 = 6;

/// The declared figures of one kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Resources {
    /// Vector and accumulator registers together.
    pub vgprs: Option<u32>,
    pub sgprs: Option<u32>,
    /// For each workgroup, without what is added at launch.
    pub lds_bytes: Option<u32>,
    /// The threads that a workgroup must have.
    pub required_threads: Option<u32>,
    /// The most threads that a workgroup may have.
    pub max_threads: Option<u32>,
}

/// The figures of every kernel, gathered as the file is read.
#[derive(Default)]
pub(super) struct Declarations<'a> {
    descriptors: FxHashMap<&'a str, Resources>,
    metadata: FxHashMap<&'a str, Resources>,
    /// The kernel whose descriptor is being read.
    current: &'a str,
}

impl<'a> Declarations<'a> {
    /// Starts the descriptor of a kernel.
    pub fn open(&mut self, kernel: &'a str) {
        self.current = kernel;
    }

    /// Takes a directive of the descriptor, named without its `.amdhsa_`.
    pub fn set(&mut self, field: &str, value: Option<i64>) {
        let value = value.and_then(|value| u32::try_from(value).ok());
        let kernel = self.descriptors.entry(self.current).or_default();
        match field {
            "next_free_vgpr" => kernel.vgprs = value,
            "next_free_sgpr" => kernel.sgprs = value.map(|own| own.saturating_add(RESERVED_SGPRS)),
            "group_segment_fixed_size" => kernel.lds_bytes = value,
            _ => {}
        }
    }

    /// Takes the text after `.amdgpu_metadata`, up to the end of that block.
    pub fn read_metadata(&mut self, text: &'a str) {
        for fields in kernel_entries(text) {
            let find = |key| fields.iter().find(|field| field.0 == key).map(|at| at.1);
            let number = |key| find(key).and_then(product);
            let resources = Resources {
                vgprs: number(".vgpr_count"),
                sgprs: number(".sgpr_count"),
                lds_bytes: number(".group_segment_fixed_size"),
                required_threads: number(".reqd_workgroup_size").filter(|&threads| threads > 0),
                max_threads: number(".max_flat_workgroup_size").filter(|&threads| threads > 0),
            };
            let names = [".name", ".symbol"].into_iter().filter_map(find);
            for name in names.filter_map(|name| name.split_whitespace().next()) {
                let name = name.trim_matches(['\'', '"']).trim_end_matches(".kd");
                self.metadata.insert(name, resources);
            }
        }
    }

    /// What is declared of a kernel. Its descriptor wins, except in the count of scalar registers,
    /// where only the metadata tells which are reserved.
    pub fn of(&self, kernel: &str) -> Resources {
        let [descriptor, metadata] = [&self.descriptors, &self.metadata]
            .map(|source| source.get(kernel).copied().unwrap_or_default());
        Resources {
            vgprs: descriptor.vgprs.or(metadata.vgprs),
            sgprs: metadata.sgprs.or(descriptor.sgprs),
            lds_bytes: descriptor.lds_bytes.or(metadata.lds_bytes),
            ..metadata
        }
    }
}

/// The keys of each item of `amdhsa.kernels`, each with its text up to the next key.
fn kernel_entries(text: &str) -> Vec<Vec<(&str, &str)>> {
    let block = text.split(".end_amdgpu_metadata").next().unwrap_or(text);
    let Some((_, list)) = block.split_once("amdhsa.kernels:") else {
        return Vec::new();
    };
    let mut entries: Vec<Vec<(&str, std::ops::Range<usize>)>> = Vec::new();
    let (mut key_column, mut end) = (None, 0);
    for line in list.split_inclusive('\n') {
        end += line.len();
        let content = line.trim_start_matches([' ', '\t', '-']);
        if content.trim().is_empty() || content.starts_with(['#', ';', '/']) {
            continue;
        }
        let column = line.len() - content.len();
        let key_column = *key_column.get_or_insert(column);
        if column < key_column {
            break;
        }
        if column == key_column && line[..column].contains('-') {
            entries.push(Vec::new());
        }
        let Some(fields) = entries.last_mut() else {
            break;
        };
        match content.split_once(':').filter(|_| column == key_column) {
            Some((key, value)) => fields.push((key.trim(), end - value.len()..end)),
            None if let Some((_, value)) = fields.last_mut() => value.end = end,
            None => {}
        }
    }
    let with_text = |fields: Vec<_>| {
        let fields = fields.into_iter();
        Vec::from_iter(fields.map(|(key, value)| (key, &list[value])))
    };
    entries.into_iter().map(with_text).collect()
}

/// A number, or the product of a list of numbers in either of YAML's styles.
fn product(value: &str) -> Option<u32> {
    let lines = value.lines();
    let mut numbers = lines
        .filter_map(|line| line.split(['#', ';', '/']).next())
        .flat_map(|line| line.split([' ', '\t', '-', ',', '[', ']']))
        .filter(|word| !word.is_empty())
        .map(|word| word.parse::<u32>().ok());
    let first = numbers.next()??;
    numbers.try_fold(first, |product, number| product.checked_mul(number?))
}
