//! A solid of few triangles that stands for a part: a crown of leaves where nothing can be cut out, or a crowd's rock.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::model::{Part, Vertex};

/// Rings of `sides` corners around the part, from its bottom to its top, with its material. Its texture repeats
/// every `repeat_m`.
pub(crate) fn hull_of(part: &Part, sides: usize, rings: usize, repeat_m: f32) -> Part {
    let corners = Vec::from_iter(part.triangles().map(|it| it.map(|corner| corner.as_vec3())));
    // The corners of a card of leaves are empty, so these lie halfway to its middle.
    let inset = |[a, b, c]: [Vec3; 3]| [a, b, c].map(|corner| corner.midpoint((a + b + c) / 3.0));
    let points =
        Vec::from_iter(corners.into_iter().flat_map(|it| if part.alpha_cutoff > 0.0 { inset(it) } else { it }));
    let min = points.iter().copied().fold(Vec3::MAX, Vec3::min);
    let max = points.iter().copied().fold(Vec3::MIN, Vec3::max);
    let centre = min.midpoint(max);
    let step_m = (max.y - min.y).max(1e-4) / rings as f32;
    let colour = part.vertices.iter().map(|vertex| vertex.colour).sum::<Vec3>() / part.vertices.len() as f32;
    let mut hull = Part {
        material: part.material,
        texture: part.texture.clone(),
        alpha_cutoff: part.alpha_cutoff,
        ..Part::default()
    };
    let repeats = ((max - min).xz().element_sum() * 1.5 / repeat_m).round().max(1.0);
    for ring in 0..rings + 2 {
        let is_pole = ring == 0 || ring == rings + 1;
        let height = (min.y + (ring as f32 - 0.7) * step_m).max(min.y);
        let height = if ring == rings + 1 { max.y } else { height };
        for side in 0..=sides {
            let (sine, cosine) = libm::sincosf((side % sides) as f32 / sides as f32 * TAU);
            let out = Vec2::new(sine, cosine);
            let beside = points.iter().filter(|point| !is_pole && (point.y - height).abs() < 0.7 * step_m);
            let reach = beside.map(|point| (*point - centre).xz().dot(out)).fold(0.0, f32::max);
            let position = centre.with_y(height).with_xz(centre.xz() + out * reach);
            let normal = ((position - centre) / (max - min).max(Vec3::splat(1e-3)).powf(2.0)).normalize_or(Vec3::Y);
            let uv = [repeats * side as f32 / sides as f32, (reach - height) / repeat_m];
            hull.vertices.push(Vertex { position, normal, uv, colour });
            let last = hull.vertices.len() as u32 - 1;
            let below = last.saturating_sub(sides as u32 + 1);
            if side > 0 && ring > 1 {
                hull.indices.extend([below - 1, below, last]);
            }
            if side > 0 && ring > 0 && ring <= rings {
                hull.indices.extend([below - 1, last, last - 1]);
            }
        }
    }
    hull
}

#[test]
fn a_trees_crown_becomes_a_closed_solid_of_its_size() {
    let oak = super::builtin::BuiltinModel::Oak.model();
    let leaves = oak.parts.iter().find(|part| part.is_foliage()).unwrap();
    let hull = super::model::Model::new(vec![hull_of(leaves, 7, 4, 2.0)]);
    assert_eq!(hull.triangle_count(), 2 * 7 * 4);
    let size = super::model::Model::new(vec![leaves.clone()]).bounds.half() * 2.0;
    // It is positive only if the faces look outward.
    let volume: f64 = hull.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
    assert!((0.15..0.8).contains(&(volume / size.element_product())), "{volume} of {size}");
}
