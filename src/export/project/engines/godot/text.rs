//! Godot's text format for scenes and resources.

use std::collections::{HashMap, HashSet};
use std::fmt::{Display, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DMat3, DVec3, IVec2, Vec3};

use crate::space::{Bounds, Pose};

/// The folder of the project that holds all that an export makes, but for the two files that start it.
pub(super) const HOME: &str = "landwright";

/// Each is a name, and a value as the format spells it.
pub(super) type Properties = Vec<(&'static str, String)>;

/// `properties!["name" => value, ...]`, where each value is anything that prints.
macro_rules! properties {
    ($($name:literal => $value:expr),* $(,)?) => { vec![$(($name, $value.to_string())),*] };
}
pub(super) use properties;

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " "))
}

/// A float that is spelt as one.
pub(super) fn real(number: impl Into<f64>) -> String {
    let text = (number.into() as f32).to_string();
    if text.contains('.') { text } else { text + ".0" }
}

/// As in `Vector2(1, 0.5)`.
pub(super) fn call<T: Display>(name: &str, values: impl IntoIterator<Item = T>) -> String {
    let mut text = format!("{name}(");
    for (index, value) in values.into_iter().enumerate() {
        write!(text, "{}{value}", if index == 0 { "" } else { ", " }).ok();
    }
    text + ")"
}

pub(super) fn list(values: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(values).join(", "))
}

pub(super) fn bytes<T: bytemuck::Pod>(values: &[T]) -> String {
    format!("PackedByteArray(\"{}\")", BASE64_STANDARD.encode(bytemuck::cast_slice::<T, u8>(values)))
}

pub(super) fn points(points: impl IntoIterator<Item = Vec3>) -> String {
    call("PackedVector3Array", points.into_iter().flat_map(|point| point.to_array()))
}

pub(super) fn aabb(bounds: Bounds) -> String {
    call("AABB", [bounds.min, bounds.max - bounds.min].into_iter().flat_map(|it| it.as_vec3().to_array()))
}

/// Godot's colours are sRGB.
pub(super) fn colour(linear: Vec3, alpha: f32) -> String {
    let encoded =
        |light: f32| if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 };
    call("Color", linear.to_array().map(encoded).into_iter().chain([alpha]).map(|it| (it * 1e4).round() / 1e4))
}

/// The rows of a pose's matrix, each followed by its part of the origin.
pub(super) fn rows(pose: Pose, scale: DVec3) -> [[f32; 4]; 3] {
    let basis = DMat3::from_quat(pose.rotation) * DMat3::from_diagonal(scale);
    let short = |value: f64| if value.abs() < 1e-7 { 0.0 } else { value as f32 };
    [0, 1, 2].map(|row| basis.row(row).extend(pose.position[row]).to_array().map(short))
}

pub(super) fn transform(pose: Pose, scale: DVec3) -> String {
    let rows = rows(pose, scale);
    call("Transform3D", rows.iter().flat_map(|row| &row[..3]).chain(rows.iter().map(|row| &row[3])))
}

/// The properties of an `Image`.
pub(super) fn image<T: bytemuck::Pod>(format: &str, size: IVec2, pixels: &[T]) -> Properties {
    let IVec2 { x: width, y: height } = size;
    let data = bytes(pixels);
    properties!["data" => format!("{{\n\"data\": {data},\n\"format\": \"{format}\",\n\"height\": {height},\n\"mipmaps\": false,\n\"width\": {width}\n}}")]
}

/// A scene or a resource in the making.
#[derive(Default)]
pub(super) struct Text {
    /// The id of each, by its path.
    externals: HashMap<String, usize>,
    external_lines: String,
    internals: String,
    internal_count: usize,
    nodes: String,
    paths: HashSet<String>,
    /// How many nodes have asked for each path that was taken.
    repeats: HashMap<String, usize>,
}

fn block(heading: &str, properties: &Properties) -> String {
    let lines = properties.iter().map(|(name, value)| format!("{name} = {value}\n"));
    format!("\n[{heading}]\n{}", String::from_iter(lines))
}

impl Text {
    /// Refers to a file. `path` is counted from [`HOME`].
    pub(super) fn external(&mut self, kind: &str, path: &str) -> String {
        let next = self.externals.len() + 1;
        let id = *self.externals.entry(path.into()).or_insert(next);
        if id == next {
            writeln!(self.external_lines, "[ext_resource type=\"{kind}\" path=\"res://{HOME}/{path}\" id=\"{id}\"]")
                .ok();
        }
        format!("ExtResource(\"{id}\")")
    }

    pub(super) fn internal(&mut self, kind: &str, properties: Properties) -> String {
        self.internal_count += 1;
        let id = format!("{kind}_{}", self.internal_count);
        self.internals += &block(&format!("sub_resource type=\"{kind}\" id=\"{id}\""), &properties);
        format!("SubResource(\"{id}\")")
    }

    /// Adds a node with any name, and returns its path. The root has no parent, and the path ".".
    pub(super) fn node_with(
        &mut self,
        parent: Option<&str>,
        name: &str,
        attributes: &str,
        properties: Properties,
    ) -> String {
        // Godot allows none of these in a name, and no two children of one name.
        let plain = name.replace(|letter: char| ".:@/\"%\\".contains(letter) || letter.is_control(), "_");
        let path_of = |name: &str| match parent {
            None => ".".to_owned(),
            Some(".") => name.to_owned(),
            Some(parent) => format!("{parent}/{name}"),
        };
        let mut name = plain.clone();
        while !self.paths.insert(path_of(&name)) {
            let number = self.repeats.entry(path_of(&plain)).or_insert(1);
            *number += 1;
            name = format!("{plain} {number}");
        }
        let parent = parent.map_or(String::new(), |parent| format!(" parent={}", quoted(parent)));
        self.nodes += &block(&format!("node name={}{parent} {attributes}", quoted(&name)), &properties);
        path_of(&name)
    }

    pub(super) fn root(&mut self, name: &str, kind: &str, properties: Properties) {
        self.node_with(None, name, &format!("type=\"{kind}\""), properties);
    }

    pub(super) fn node(&mut self, parent: &str, name: &str, kind: &str, properties: Properties) -> String {
        self.node_with(Some(parent), name, &format!("type=\"{kind}\""), properties)
    }

    /// Adds a node that is another scene.
    pub(super) fn instance(&mut self, parent: &str, name: &str, path: &str, properties: Properties) {
        let scene = self.external("PackedScene", path);
        self.node_with(Some(parent), name, &format!("instance={scene}"), properties);
    }

    fn finish(self, heading: &str, last: &str) -> String {
        // Only format 4 may have its bytes in base64.
        let has_bytes = [&self.internals[..], last].iter().any(|text| text.contains("PackedByteArray(\""));
        let gap = if self.externals.is_empty() { "" } else { "\n" };
        format!("[{heading} format={}]\n{gap}{}{}{last}", 3 + u8::from(has_bytes), self.external_lines, self.internals)
    }

    pub(super) fn scene(mut self) -> String {
        let nodes = std::mem::take(&mut self.nodes);
        self.finish("gd_scene", &nodes)
    }

    pub(super) fn resource(self, kind: &str, properties: Properties) -> String {
        self.finish(&format!("gd_resource type=\"{kind}\""), &block("resource", &properties))
    }
}

#[test]
fn a_transform_lists_rows_and_then_the_origin() {
    // A quarter turn to the left takes the X axis, which is numbers 1, 4 and 7, to -Z.
    let pose =
        Pose { position: DVec3::new(1.0, 2.0, 3.0), rotation: glam::DQuat::from_rotation_y(90_f64.to_radians()) };
    assert_eq!(transform(pose, DVec3::new(2.0, 1.0, 1.0)), "Transform3D(0, 0, 1, 0, 1, 0, -2, 0, 0, 1, 2, 3)");
}
