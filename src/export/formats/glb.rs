//! The ground, its scatter and its props as one GLB. Props with one model share its data.

use std::io::{self, Write};
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::spec::{FormatSpec, Writer};
use crate::assets::material::Material;
use crate::assets::model::Model;
use crate::export::gltf::{Document, Node};
use crate::export::look::Look;
use crate::export::pictures::Pictures;
use crate::export::subject::Subject;
use crate::jobs::Progress;
use crate::space::Pose;
use crate::terrain::scatter::{MAX_INSTANCES, Planted};

pub(super) const SPEC: FormatSpec = FormatSpec {
    label: "GLB mesh",
    extensions: &["glb"],
    is_header: Some(|head| head.starts_with(b"glTF")),
    writer: Writer::Mesh { holds_models: true, write },
};

fn write(subject: &Subject, ground: Model, progress: &Progress, out: &mut dyn Write) -> io::Result<()> {
    let count: usize = subject.terrain.scatter.plots(subject.cells()).map(|plot| plot.instances.len()).sum();
    if count > MAX_INSTANCES && !subject.scattered.is_empty() {
        let cause = format!("it has {count} scattered instances, and one GLB holds at most {MAX_INSTANCES}");
        return Err(io::Error::other(format!("{cause}; export it with --project gltf")));
    }
    let pictures = Pictures::default();
    let mut document = Document::new(&pictures, None);
    // The vertices hold the ground's colours.
    let material = Material { base_colour: Vec3::ONE, ..subject.material };
    let mesh = document.mesh(&Look { material, own_material: false, model: Arc::new(ground) }, None);
    let mut roots =
        vec![document.node(&Node { mesh, ..Node::named(&subject.name) }.placed(Pose::default(), DVec3::ONE))];
    for prop in &subject.props {
        progress.report("Writing", roots.len(), subject.props.len() + 1).map_err(io::Error::other)?;
        let mesh = document.mesh(&prop.look, None);
        roots.push(document.node(&Node { mesh, ..Node::named(&prop.name) }.placed(prop.pose, prop.scale)));
    }
    for (species, batch) in subject.terrain.planted(subject.cells()) {
        if let Some(models) = subject.scattered.get(&species.model) {
            let children = add_instances(&mut document, models, &batch, subject.offset);
            roots.push(document.node(&Node { children, ..Node::named(&species.name) }));
        }
    }
    document.finish(&roots, out).map(drop)
}

/// Adds a node for each instance, moved by `offset`.
fn add_instances(document: &mut Document<'_>, models: &[Arc<Model>], batch: &[Planted], offset: DVec3) -> Vec<usize> {
    let mut meshes = vec![None; models.len()];
    let add = |planted: &Planted| {
        let variant = planted.variant_among(models.len());
        let mesh = *meshes[variant].get_or_insert_with(|| document.mesh(&Look::of(models[variant].clone()), None));
        let pose = Pose { position: planted.at + offset, rotation: planted.rotation };
        document.node(&Node { mesh, ..Node::default() }.placed(pose, DVec3::splat(planted.size)))
    };
    batch.iter().map(add).collect()
}
