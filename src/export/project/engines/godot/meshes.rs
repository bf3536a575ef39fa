//! Models as Godot's own `ArrayMesh`, with their materials and levels of detail. A MultiMesh takes no other.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::text::{self, Properties, Text, properties, real};
use super::textures;
use crate::assets::detail::FULL_DETAIL_PX;
use crate::assets::material::Material;
use crate::assets::model::{Map, Part, Wrap};
use crate::export::look::Look;
use crate::export::pictures::{Picture, Pictures};
use crate::export::project::error::Result;
use crate::export::project::folder::Files;
use crate::space::Bounds;
use crate::storage::models::glb::valid_vertex;

/// The layout of Godot 4.2 and later, with positions, normals, tangents, colours, UVs and indices.
const FORMAT: u64 = 1 << 35 | 1 << 12 | 0b11111;
const TRIANGLES: u8 = 3;

/// A direction folded onto a square from 0 to 1.
fn octahedral(direction: Vec3) -> Vec2 {
    let on = direction / direction.abs().element_sum().max(1e-9);
    let folded = if on.z >= 0.0 { on.xy() } else { (1.0 - on.yx().abs()) * on.xy().signum() };
    folded * 0.5 + 0.5
}

fn normal_and_tangent(normal: Vec3, tangent: Option<Vec4>) -> [u16; 4] {
    let normal = normal.normalize_or(Vec3::Y);
    let tangent = tangent.unwrap_or_else(|| normal.any_orthonormal_vector().extend(1.0));
    let folded = octahedral(tangent.truncate());
    // The half of the square that it lies in holds the bitangent's sign. A first number of 0 would mark it as compressed.
    let up = folded.y.max(1.0 / 32767.0) * 0.5 + 0.5;
    let all = Vec4::from((octahedral(normal), folded.x.max(2e-5), if tangent.w >= 0.0 { up } else { 1.0 - up }));
    all.to_array().map(|share| (share * 65535.0) as u16)
}

/// One entry of `_surfaces`. Each of `coarser` has the error in metres at which it takes over, and its indices.
pub(super) fn surface(part: &Part, coarser: &[(f64, Vec<u32>)], material: Option<&str>) -> String {
    let vertices = Vec::from_iter(part.vertices.iter().map(valid_vertex));
    let mut vertex_data =
        bytemuck::cast_slice::<_, u8>(&Vec::from_iter(vertices.iter().map(|it| it.position))).to_vec();
    let mut attribute_data = Vec::new();
    for (index, vertex) in vertices.iter().enumerate() {
        vertex_data.extend(bytemuck::bytes_of(&normal_and_tangent(vertex.normal, part.tangents.get(index).copied())));
        attribute_data.extend(vertex.colour.extend(1.0).to_array().map(|share| (share * 255.0).round() as u8));
        attribute_data.extend(bytemuck::bytes_of(&vertex.uv));
    }
    let index_data = |indices: &[u32]| {
        // Godot's front faces wind clockwise.
        let wound = indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [a, c, b]);
        if vertices.len() <= 1 << 16 {
            text::bytes(&Vec::from_iter(wound.map(|index| index as u16)))
        } else {
            text::bytes(&Vec::from_iter(wound))
        }
    };
    let bounds = Bounds::of(vertices.iter().map(|it| it.position.as_dvec3()))
        .unwrap_or(Bounds::around(DVec3::ZERO, DVec3::ZERO));
    let mut entries = properties![
        "aabb" => text::aabb(bounds),
        "attribute_data" => text::bytes(&attribute_data),
        "format" => FORMAT,
        "index_count" => part.indices.len(),
        "index_data" => index_data(&part.indices),
        "primitive" => TRIANGLES,
        "uv_scale" => "Vector4(0, 0, 0, 0)",
        "vertex_count" => vertices.len(),
        "vertex_data" => text::bytes(&vertex_data),
    ];
    if !coarser.is_empty() {
        entries.push((
            "lods",
            text::list(coarser.iter().flat_map(|(error_m, indices)| [real(*error_m), index_data(indices)])),
        ));
    }
    entries.extend(material.map(|material| ("material", material.into())));
    format!("{{\n{}\n}}", Vec::from_iter(entries.iter().map(|(key, value)| format!("\"{key}\": {value}"))).join(",\n"))
}

fn material(
    files: &mut Files<'_>,
    text: &mut Text,
    pictures: &Pictures,
    (part, factors): (&Part, Material),
) -> Result<String> {
    const CULL_DISABLED: u8 = 2;
    let [green, blue] = [1, 2];
    let mut all = properties![
        "cull_mode" => CULL_DISABLED,
        "vertex_color_use_as_albedo" => true,
        "albedo_color" => text::colour(factors.base_colour, part.opacity.unwrap_or(1.0)),
        "metallic" => real(factors.metallic),
        "roughness" => real(factors.roughness),
        // With mips: the nearest pixel, or anisotropic.
        "texture_filter" => if part.sampling.is_nearest { 2 } else { 5 },
        "texture_repeat" => part.sampling.wraps != [Wrap::Clamp; 2],
    ];
    if let Some(texture) = &part.texture {
        all.push(("albedo_texture", textures::linked(files, text, &pictures.of(texture))?));
    }
    if part.opacity.is_some() {
        all.extend(properties!["transparency" => 1]);
    } else if part.has_holes() {
        all.extend(properties!["transparency" => 2, "alpha_scissor_threshold" => real(part.alpha_cutoff.min(1.0))]);
    }
    if part.is_foliage() {
        all.extend(properties!["backlight_enabled" => true, "backlight" => "Color(0.5, 0.5, 0.3, 1)", "metallic_specular" => 0.1]);
    }
    let mut link = |map: &Option<Map>| {
        let own = map.as_ref().filter(|map| map.uv_set == 0);
        own.map(|map| textures::linked(files, text, &Picture(map.file.clone())).map(|link| (link, map.strength)))
            .transpose()
    };
    if let Some((map, scale)) = link(&part.maps.normal)? {
        all.extend(properties!["normal_enabled" => true, "normal_scale" => real(scale), "normal_texture" => map]);
    }
    if let Some((map, _)) = link(&part.maps.metallic_roughness)? {
        all.extend(properties!["metallic_texture" => map, "metallic_texture_channel" => blue]);
        all.extend(properties!["roughness_texture" => map, "roughness_texture_channel" => green]);
    }
    if let Some((map, _)) = link(&part.maps.occlusion)? {
        all.extend(properties!["ao_enabled" => true, "ao_texture" => map]);
    }
    let energy = factors.emissive.max_element();
    if energy > 0.0 {
        let glow = text::colour(factors.emissive / energy, 1.0);
        all.extend(
            properties!["emission_enabled" => true, "emission" => glow, "emission_energy_multiplier" => real(energy)],
        );
        if let Some((map, _)) = link(&part.maps.emissive)? {
            all.extend(properties!["emission_operator" => 1, "emission_texture" => map]);
        }
    }
    Ok(text.internal("StandardMaterial3D", all))
}

/// The resource of a model. `levels` has it in each level of detail, from the finest.
pub(super) fn array_mesh(files: &mut Files<'_>, pictures: &Pictures, levels: &[Look]) -> Result<String> {
    let finest = &levels[0];
    // Godot's levels belong to a surface, so one that has other parts is of no use.
    let coarser = || (1..).zip(&levels[1..]).filter(|(_, level)| level.parts().count() == finest.parts().count());
    let mut text = Text::default();
    let mut surfaces = Vec::new();
    for (index, part) in finest.parts().enumerate() {
        let mut all = part.clone();
        let mut lods = Vec::new();
        for (level, own) in coarser().filter_map(|(level, look)| Some((level, look.parts().nth(index)?))) {
            let error_m = finest.model.extent() / FULL_DETAIL_PX * 2_f64.powi(level);
            lods.push((error_m, own.indices.iter().map(|index| index + all.vertices.len() as u32).collect()));
            all.vertices.extend(&own.vertices);
            all.tangents.extend(&own.tangents);
        }
        let material = material(files, &mut text, pictures, finest.surface(part))?;
        surfaces.push(surface(&all, &lods, Some(&material)));
    }
    Ok(text.resource("ArrayMesh", properties!["_surfaces" => text::list(surfaces)]))
}

/// The properties of a `ConcavePolygonShape3D`.
pub(super) fn triangle_shape(triangles: impl Iterator<Item = [Vec3; 3]>) -> Properties {
    properties!["data" => text::points(triangles.flat_map(|[a, b, c]| [a, c, b])), "backface_collision" => true]
}

#[test]
fn a_normal_unfolds_as_godot_unfolds_it() {
    for normal in [Vec3::new(0.3, -0.8, 0.2), Vec3::new(-0.5, 0.4, -0.7), Vec3::NEG_Z].map(Vec3::normalize) {
        let [x, y, ..] = normal_and_tangent(normal, None).map(|code| f32::from(code) / 65535.0 * 2.0 - 1.0);
        let z = 1.0 - x.abs() - y.abs();
        let back = Vec3::new(x - x.signum() * (-z).max(0.0), y - y.signum() * (-z).max(0.0), z).normalize();
        assert!(back.distance(normal) < 1e-3, "{normal} came back as {back}");
    }
}
