//! Passes, transforms and vertices.

use cyclecast::{
    DataType,
    plan::planners::{Axis, ConvGeometry, ConvMethod, Convolution, Dimension},
};
use cyclecast_tests::convolution::{layers, read};
use serde_json::{Value, json};

/// A geometry as PopLibs' `ConvParams` were recorded, without the lists that do nothing.
fn recorded_form(geometry: &ConvGeometry) -> Value {
    let dimensions = geometry.dimensions();
    let mut form = json!({
        "batch": geometry.batch, "groups": geometry.groups, "in": geometry.inputs, "out": geometry.outputs,
        "used": dimensions.iter().map(|it| it.input.kept()).collect::<Vec<_>>(),
        "macs": geometry.macs(),
    });
    let operand = ["truncation", "dilation", "padding"];
    type Pick = fn(&Dimension) -> Axis;
    let tensors: [(_, _, Pick); 3] = [
        ("input", operand, |it| it.input),
        ("kernel", operand, |it| it.kernel),
        // PopLibs goes from the positions to the outputs, so its names are the other way round.
        ("output", ["padding", "stride", "truncation"], |it| {
            it.output
        }),
    ];
    for (tensor, [truncation, dilation, padding], axis) in tensors {
        let mut list = |suffix: String, idle: u64, figure: fn(Axis) -> u64| {
            let figures: Vec<_> = dimensions.iter().map(axis).map(figure).collect();
            if figures.iter().any(|&it| it != idle) {
                form[format!("{tensor}{suffix}")] = json!(figures);
            }
        };
        list(String::new(), 0, |it| it.size);
        list(format!("_{truncation}_lower"), 0, |it| it.truncation[0]);
        list(format!("_{truncation}_upper"), 0, |it| it.truncation[1]);
        list(format!("_{dilation}"), 1, |it| it.dilation);
        list(format!("_{padding}_lower"), 0, |it| it.padding[0]);
        list(format!("_{padding}_upper"), 0, |it| it.padding[1]);
        list("_flip".into(), 0, |it| it.flip.into());
    }
    form
}

#[test]
fn passes_transforms_and_vertices_are_poplibs_own() {
    let records: Vec<Value> = read("transforms");
    assert_eq!(records.len(), 116);
    for (layer, record) in layers().iter().zip(records) {
        let (name, convolution) = (&layer.name, layer.convolution());
        assert_eq!(
            recorded_form(&convolution.geometry().unwrap()),
            record["params"],
            "{name}"
        );

        let (own, recorded) = (
            convolution.transforms().unwrap(),
            record["transforms"].as_array().unwrap(),
        );
        assert_eq!(own.len(), recorded.len(), "{name}");
        for ((transform, geometry), recorded) in own.iter().zip(recorded) {
            assert_eq!(
                json!([
                    transform.swap,
                    transform.expand,
                    transform.flatten,
                    transform.combine
                ]),
                json!(["swap", "expand", "flatten", "combine"].map(|key| &recorded[key])),
                "{name}"
            );
            assert_eq!(
                recorded_form(geometry),
                recorded["params"],
                "{name}: {transform:?}"
            );
            let vertices = convolution.vertices(&layer.target(), geometry);
            for (key, method) in [
                ("amp", ConvMethod::Amp),
                ("slic", ConvMethod::Slic),
                ("hmac", ConvMethod::Hmac),
                ("vmac", ConvMethod::Vmac),
                ("outer_product", ConvMethod::OuterProduct),
            ] {
                let count = vertices.iter().filter(|it| it.method == method).count();
                let expected = recorded["vertices"][key].as_u64().unwrap_or(0);
                assert_eq!(count as u64, expected, "{name}: {key} for {transform:?}");
            }
        }
    }
}

#[test]
fn a_bad_shape_is_refused_with_its_field_and_cause() {
    let good = Convolution {
        in_channels: 8,
        out_channels: 8,
        input: &[9, 9],
        kernel: &[3],
        ..Convolution::DEFAULT
    };
    assert!(good.geometry().is_ok());
    let (huge, float, half) = (u32::MAX, DataType::Float, DataType::Half);
    for (layer, name, cause) in [
        (Convolution { batch: 0, ..good }, "batch", "at least 1"),
        (
            Convolution { groups: 3, ..good },
            "in_channels",
            "a multiple of `groups`",
        ),
        (
            Convolution {
                r#type: float,
                partials: half,
                ..good
            },
            "partials",
            "must be `float`",
        ),
        (
            Convolution {
                r#type: DataType::Quarter,
                ..good
            },
            "type",
            "`half` or `float`",
        ),
        (
            Convolution { input: &[], ..good },
            "input",
            "1 to 3 dimensions",
        ),
        (
            Convolution {
                input: &[9; 4],
                ..good
            },
            "input",
            "1 to 3 dimensions",
        ),
        (
            Convolution {
                input: &[9, 0],
                ..good
            },
            "input",
            "at least 1",
        ),
        (
            Convolution {
                kernel: &[3; 3],
                ..good
            },
            "kernel",
            "an entry for each dimension",
        ),
        (
            Convolution {
                stride: &[0],
                ..good
            },
            "stride",
            "from 1 to",
        ),
        (
            Convolution {
                input_dilation: &[u32::MAX],
                ..good
            },
            "input_dilation",
            "from 1 to",
        ),
        (
            Convolution {
                dilation: &[1, 5],
                ..good
            },
            "kernel",
            "in dimension 1, it spans 11, and the padded input only 9",
        ),
        (
            Convolution {
                padding: &[u32::MAX],
                ..good
            },
            "input",
            "once dilated and padded",
        ),
        (
            Convolution {
                padding: &[5],
                stride: &[20],
                ..good
            },
            "padding",
            "only zeros",
        ),
        (
            Convolution {
                batch: huge,
                in_channels: huge,
                input: &[u32::MAX; 3],
                ..good
            },
            "input",
            "more than 4294967295 inputs",
        ),
        (
            Convolution {
                out_channels: huge,
                ..good
            },
            "kernel",
            "more than 4294967295 weights",
        ),
    ] {
        let message = layer.geometry().unwrap_err().to_string();
        assert!(
            message.contains(&format!("`{name}`")) && message.contains(cause),
            "{message}"
        );
    }
}
