//! Convolution layers, with what PopLibs' planner returned for them.

use cyclecast::{
    DataType, Target,
    plan::planners::{ConvPass, Convolution},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// The lines of a file of cases.
pub fn read<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let path = crate::root().join(format!("tests/convolution/cases/{name}.jsonl.zst"));
    let text = zstd::decode_all(std::fs::File::open(path).expect("a file")).expect("zstd");
    let lines = serde_json::Deserializer::from_slice(&text).into_iter();
    lines.map(|line| line.expect("JSON")).collect()
}

/// A plan and its price.
#[derive(Deserialize)]
pub struct Priced {
    /// Its variables.
    pub plan: Map<String, Value>,
    /// Its cycles and bytes.
    pub cost: [u64; 2],
    /// PopLibs' breakdown, without the items that are 0.
    pub items: BTreeMap<String, u64>,
}

/// A recorded layer.
#[derive(Deserialize)]
pub struct Layer {
    /// Its name.
    pub name: String,
    target: String,
    pass: String,
    r#type: DataType,
    partials: DataType,
    batch: u32,
    groups: u32,
    in_channels: u32,
    out_channels: u32,
    input: Vec<u32>,
    kernel: Vec<u32>,
    stride: Vec<u32>,
    padding: Vec<u32>,
    padding_upper: Vec<u32>,
    dilation: Vec<u32>,
    input_dilation: Vec<u32>,
    memory_proportion: f64,
    /// PopLibs' plan.
    pub optimum: Priced,
    /// The CPU time that PopLibs took.
    pub poplibs_seconds: f64,
}

impl Layer {
    /// Its target, with the corrected estimates.
    pub fn target(&self) -> Target {
        match self.target.as_str() {
            "mk2_64_tiles" => Target {
                tiles: 64,
                ..Target::MK2
            },
            name => Target::named(name).expect("a built-in target"),
        }
    }

    /// Its fields.
    pub fn convolution(&self) -> Convolution<'_> {
        Convolution {
            pass: match self.pass.as_str() {
                "inference" => ConvPass::Inference,
                "forward" => ConvPass::Forward,
                "backward" => ConvPass::Backward,
                "weight_update" => ConvPass::WeightUpdate,
                "matmul" => ConvPass::Matmul,
                "fc_inference" => ConvPass::FcInference,
                other => panic!("`{other}` is no pass"),
            },
            r#type: self.r#type,
            partials: self.partials,
            batch: self.batch,
            groups: self.groups,
            in_channels: self.in_channels,
            out_channels: self.out_channels,
            input: &self.input,
            kernel: &self.kernel,
            stride: &self.stride,
            padding: &self.padding,
            padding_upper: &self.padding_upper,
            dilation: &self.dilation,
            input_dilation: &self.input_dilation,
            memory_proportion: self.memory_proportion,
            ..Convolution::DEFAULT
        }
    }
}

/// All recorded layers. The first 23 are ResNet-50's, and the first 56 are of real networks.
pub fn layers() -> Vec<Layer> {
    read("layers")
}
