//! The vertex estimators.

use cyclecast::{
    DataType::{self, Float, Half},
    Target,
    estimators::*,
};
use cyclecast_tests::convolution::read;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Case {
    function: String,
    args: Value,
    expect: Value,
}

/// Our outer loops call their inner ones, whose cycles PopLibs takes as an argument. So a case of an
/// outer loop runs on these, and then has its own inner cycles put in their place.
const ROWS: Rows = Rows { count: 5, width: 7 };
const KERNEL: Window = Window {
    height: 2,
    width: 3,
};

impl Case {
    fn first_of(&self, names: &[&str]) -> Option<u32> {
        names
            .iter()
            .find_map(|&name| Some(self.args[name].as_u64()? as u32))
    }

    fn get(&self, name: &str) -> u32 {
        self.first_of(&[name])
            .unwrap_or_else(|| panic!("no `{name}` in {}", self.args))
    }

    fn list(&self, name: &str) -> Vec<u32> {
        Vec::deserialize(&self.args[name]).unwrap()
    }

    fn either<T>(&self, flags: &[&str], set: T, clear: T) -> T {
        let is_set = |&flag: &&str| self.args[flag] == true || self.args[flag] == "float";
        if flags.iter().any(is_set) { set } else { clear }
    }

    fn input(&self) -> DataType {
        self.either(
            &["acts_type", "float_activations", "data_type", "is_float"],
            Float,
            Half,
        )
    }

    fn partials(&self) -> DataType {
        self.either(&["float_partials", "is_partials_float"], Float, Half)
    }

    fn target(&self) -> Target {
        let chip = Target::named(self.args["target"].as_str().unwrap_or("mk2")).unwrap();
        let workers = self
            .first_of(&["num_workers", "num_worker_contexts"])
            .unwrap_or(6);
        Target {
            workers,
            ..chip.poplibs()
        }
    }

    fn grains(&self) -> Grains {
        let [groups, inputs, outputs] = ["num_conv_groups", "num_in_groups", "num_out_groups"]
            .map(|name| self.first_of(&[name]).unwrap_or(1));
        Grains {
            groups,
            inputs,
            outputs,
        }
    }

    fn amp(&self) -> Amp {
        let units = self.get("num_conv_units");
        Amp {
            input: self.input(),
            partials: self.partials(),
            units,
            output_grain: self.first_of(&["out_chans_per_group"]).unwrap_or(units),
            loads: match self.first_of(&["conv_unit_coeff_load_bytes_per_cycle"]) {
                Some(16) => WeightLoads::Wide,
                _ => WeightLoads::Narrow,
            },
        }
    }

    fn slic(&self) -> Slic {
        Slic {
            partials: self.partials(),
            chains: self.first_of(&["num_conv_chains"]).unwrap_or(2),
            group_grain: self.get("conv_groups_per_group"),
            stride: self.first_of(&["out_stride"]).unwrap_or(1),
        }
    }

    fn horizontal_mac(&self) -> HorizontalMac {
        HorizontalMac {
            input: self.input(),
            partials: self.partials(),
            input_grain: self.first_of(&["in_chans_per_group"]).unwrap_or(4),
            output_grain: self.first_of(&["out_chans_per_group"]).unwrap_or(2),
            kernels: self.either(
                &["use_1x1_implementation", "use_1x1_specialisation"],
                MacKernel::Pointwise,
                MacKernel::Any,
            ),
        }
    }

    fn vertical_mac(&self) -> VerticalMac {
        VerticalMac {
            partials: self.partials(),
            group_grain: self.first_of(&["conv_groups_per_group"]).unwrap_or(4),
        }
    }

    /// The outputs that one weight reaches.
    fn rows(&self) -> Rows {
        let mut shape = self.list("out_shape");
        if !self.args["stride"].is_null() {
            for ((size, dilation), stride) in shape
                .iter_mut()
                .zip(self.list("input_dilation"))
                .zip(self.list("stride"))
            {
                let spacing = (1..)
                    .find(|spacing| spacing * stride % dilation == 0)
                    .unwrap();
                *size = size.div_ceil(spacing);
            }
        }
        let width = shape.pop().unwrap();
        Rows {
            count: self.get("batch_elements") * shape.iter().product::<u32>(),
            width,
        }
    }

    /// A total, with the case's argument in place of so many runs of each of our inner loops.
    fn substituted(&self, total: u64, inner: &[(u32, u64, &str)]) -> u64 {
        inner.iter().fold(total, |total, &(runs, own, name)| {
            total - u64::from(runs) * own + u64::from(runs) * u64::from(self.get(name))
        })
    }

    fn outer_loop(&self) -> u64 {
        let (target, grains) = (&self.target(), self.grains());
        let blocks = grains.groups * grains.inputs * grains.outputs;
        match self.function.as_str() {
            "get_conv_partial_1x1_supervisor_outer_loop_cycle_estimate" => {
                let amp = self.amp();
                let first = grains.groups * grains.outputs * (amp.output_grain / amp.units);
                let workers = |sums| amp_1x1_workers(target, amp, sums, ROWS.width);
                self.substituted(
                    amp_1x1(target, amp, grains, ROWS.width),
                    &[
                        (
                            first,
                            workers(Sums::Zeroed),
                            "inner_loop_cycles_with_zeroing",
                        ),
                        (
                            first * (grains.inputs - 1),
                            workers(Sums::Loaded),
                            "inner_loop_cycles_without_zeroing",
                        ),
                    ],
                )
            }
            "get_conv_partial_nx1_supervisor_outer_loop_cycle_estimate" => {
                let inner = amp_nx1_kernel(target, self.amp(), KERNEL, 1, ROWS);
                self.substituted(
                    amp_nx1(target, self.amp(), grains, KERNEL, 1, ROWS),
                    &[(blocks, inner, "inner_loop_cycles")],
                )
            }
            "get_conv_partial_slic_supervisor_outer_loop_cycle_estimate" => {
                let (vertex, groups, windows) = (
                    self.slic(),
                    self.get("num_conv_group_groups"),
                    self.get("num_sub_kernels"),
                );
                let (kernel, slices) = (
                    Window {
                        height: windows,
                        width: 3,
                    },
                    vertex.group_grain.div_ceil(4),
                );
                let workers = |sums| slic_workers(target, vertex, sums, ROWS);
                self.substituted(
                    slic(target, vertex, groups, kernel, ROWS),
                    &[
                        (
                            windows * slices,
                            slic_weights(target, vertex),
                            "weight_load_cycles",
                        ),
                        (
                            groups,
                            workers(Sums::Zeroed),
                            "implicit_zeroing_inner_loop_cycles",
                        ),
                        (
                            groups * (windows - 1) * slices,
                            workers(Sums::Loaded),
                            "inner_loop_cycles",
                        ),
                    ],
                )
            }
            "get_conv_partial_horizontal_mac_supervisor_outer_loop_cycle_estimate" => {
                let vertex = self.horizontal_mac();
                let inner = horizontal_mac_workers(target, vertex, 1, ROWS);
                self.substituted(
                    horizontal_mac(target, vertex, grains, 1, ROWS),
                    &[(blocks, inner, "inner_loop_cycles")],
                )
            }
            "get_conv_partial_vertical_mac_supervisor_outer_loop_cycle_estimate" => {
                let vertex = self.vertical_mac();
                self.substituted(
                    vertical_mac(target, vertex, grains, KERNEL, 9, 36),
                    &[
                        (
                            blocks,
                            vertical_mac_workers(target, vertex, KERNEL, 9),
                            "inner_loop_cycles",
                        ),
                        (
                            grains.groups,
                            vertical_mac_zero(vertex.partials, 36),
                            "zero_init_inner_cycles",
                        ),
                        (
                            grains.groups,
                            vertical_mac_sum(target, vertex, 36),
                            "reduction_inner_cycles",
                        ),
                    ],
                )
            }
            other => panic!("no estimator is known for `{other}`"),
        }
    }

    fn cycles(&self) -> u64 {
        let (target, input, partials) = (&self.target(), self.input(), self.partials());
        let output = self.either(&["float_output", "is_out_type_float"], Float, Half);
        let sums = self.either(
            &["zero_partials", "implicit_zeroing"],
            Sums::Zeroed,
            Sums::Loaded,
        );
        let get = |name| self.get(name);
        match self.function.as_str() {
            "get_conv_partial_1x1_inner_loop_cycle_estimate" => {
                amp_1x1_workers(target, self.amp(), sums, self.rows().width)
            }
            "get_conv_partial_nx1_inner_loop_cycle_estimate" => {
                let shape = self.list("kernel_shape");
                let kernel = Window {
                    height: shape[0],
                    width: shape[1..].iter().product(),
                };
                amp_nx1_kernel(
                    target,
                    self.amp(),
                    kernel,
                    get("filter_height"),
                    self.rows(),
                )
            }
            "get_conv_partial_slic_inner_loop_cycles" => {
                slic_workers(target, self.slic(), sums, self.rows())
            }
            "get_conv_partial_slic_supervisor_weight_load_cycle_estimate" => {
                slic_weights(target, self.slic())
            }
            "estimate_conv_partial_horizontal_mac_inner_loop_cycles" => {
                let rows = Rows {
                    count: get("num_out_rows"),
                    width: get("tile_out_width").div_ceil(get("output_stride_x")),
                };
                horizontal_mac_workers(
                    target,
                    self.horizontal_mac(),
                    get("tile_kernel_height") * get("tile_kernel_width"),
                    rows,
                )
            }
            "estimate_conv_partial_vertical_mac_inner_loop_cycles" => {
                let kernel = Window {
                    height: get("tile_kernel_height"),
                    width: get("tile_kernel_width"),
                };
                vertical_mac_workers(
                    target,
                    self.vertical_mac(),
                    kernel,
                    get("batch_size") * get("tile_out_height") * get("tile_out_width"),
                )
            }
            "get_conv_partial_vertical_mac_supervisor_zero_inner_loop_cycle_estimate" => {
                vertical_mac_zero(partials, get("num_out_elems"))
            }
            "get_conv_partial_vertical_mac_supervisor_reduction_inner_loop_cycle_estimate" => {
                vertical_mac_sum(target, self.vertical_mac(), get("num_out_elems"))
            }
            "get_outer_product_cycle_estimate" => outer_product(
                input,
                get("num_channels") / get("chans_per_group"),
                get("chans_per_group"),
                get("width"),
            ),
            "estimate_zero_supervisor_cycles" => zero_outputs(
                target,
                get("num_conv_groups") * get("num_out_groups"),
                get("field_size") * get("out_chans_per_group"),
            ),
            "estimate_cast_cycles" => cast(
                target,
                get("output_size"),
                get("partials_vector_width"),
                get("output_vector_width"),
            ),
            "get_dynamic_slice_1d_estimate" => {
                dynamic_slice(target, input, get("num_sub_elements"), get("region_size"))
            }
            "get_binary_op_1d_in_place_estimate" => add_in_place(target, input, get("num_elems")),
            "poplin_get_reduce_cycle_estimate" if self.args["single_input"] == true => {
                let memory = self.either(&["constrain_partials"], Memory::Interleaved, Memory::Any);
                reduce_contiguous(
                    target,
                    partials,
                    output,
                    memory,
                    get("out_size"),
                    get("partials_size"),
                )
            }
            "poplin_get_reduce_cycle_estimate" => reduce(
                target,
                partials,
                output,
                get("out_size"),
                get("partials_size"),
            ),
            "estimate_conv_reduce_cycles" => {
                let depth = get("reduction_depth");
                // With input channels split in time, a lone cast waits until after the last step.
                let output = if depth == 1 && get("in_chan_serial_split") > 1 {
                    partials
                } else {
                    output
                };
                reduce_in_stages(target, partials, output, get("output_size"), depth)
            }
            _ => self.outer_loop(),
        }
    }
}

#[test]
fn every_recorded_case_matches() {
    let cases: Vec<Case> = read("estimators");
    assert_eq!(cases.len(), 4036);
    for case in cases {
        let result = if case.function == "get_multi_stage_reduce_plan" {
            let ReduceStages { first, second } = ReduceStages::of(case.get("partials_depth"));
            [first, second]
                .into_iter()
                .filter(|&left| left > 1)
                .collect()
        } else {
            json!(case.cycles())
        };
        assert_eq!(result, case.expect, "{}: {}", case.function, case.args);
    }
}

#[test]
fn slic_loads_weights_for_every_grain_and_zeroes_every_slice() {
    let vertex = |group_grain| Slic {
        partials: Half,
        chains: 4,
        group_grain,
        stride: 1,
    };
    let (own, poplibs) = (&Target::MK2, &Target::MK2.poplibs());
    let cycles = |target, grain, groups| slic(target, vertex(grain), groups, KERNEL, ROWS);

    assert_eq!(cycles(own, 4, 1), cycles(poplibs, 4, 1));
    // Beside the supervisor's entry, a grain costs the same however many there are.
    assert_eq!(cycles(own, 4, 3) - 23, 3 * (cycles(own, 4, 1) - 23));
    assert!(cycles(poplibs, 4, 3) < cycles(own, 4, 3));
    let zeroing = slic_workers(own, vertex(16), Sums::Zeroed, ROWS);
    assert_eq!(cycles(own, 16, 1), cycles(poplibs, 16, 1) + 3 * zeroing);
}
