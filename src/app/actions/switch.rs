//! The settings that are on or off.

use egui::Key;

use super::Spec;
use super::spec::spec;
use crate::editor::settings::{Settings, Workspace};
use crate::render::icons::Icon;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Overlay,
    WorldUnits,
    Snap,
    VertexDots,
    ChunkBoundaries,
    LodBoundaries,
    SlopeView,
    WeightView,
    Wireframe,
    Terrain,
    Helpers,
    Lighting,
    Characters,
    Props,
    Gameplay,
    FullLevel,
    LocalAxes,
    Joints,
    AllJoints,
    Limits,
    ThirdPerson,
    Contours,
    Reference,
    GroundDetail,
    GroundCover,
    Wind,
    FlatView,
    Minimap,
    Scatter,
    LevelOfDetail,
    Areas,
    Statistics,
}

/// A reference to the setting that a switch stands for.
macro_rules! setting {
    ($switch:expr, &mut $settings:ident) => { setting!(@ $switch, $settings, mut) };
    ($switch:expr, &$settings:ident) => { setting!(@ $switch, $settings) };
    (@ $switch:expr, $settings:ident $(, $mutable:tt)?) => {
        match $switch {
            Switch::Overlay => &$($mutable)? $settings.grid,
            Switch::WorldUnits => &$($mutable)? $settings.world,
            Switch::Snap if $settings.mode == Workspace::Land => &$($mutable)? $settings.snap,
            Switch::Snap => &$($mutable)? $settings.own.gizmo_snap,
            Switch::LocalAxes => &$($mutable)? $settings.own.gizmo_local,
            Switch::Joints => &$($mutable)? $settings.joints,
            Switch::AllJoints => &$($mutable)? $settings.all_joints,
            Switch::Limits => &$($mutable)? $settings.limits,
            Switch::ThirdPerson => &$($mutable)? $settings.own.third_person,
            Switch::Contours => &$($mutable)? $settings.own.contours,
            Switch::Reference => &$($mutable)? $settings.own.show_reference,
            Switch::GroundDetail => &$($mutable)? $settings.own.ground_detail,
            Switch::GroundCover => &$($mutable)? $settings.own.ground_cover,
            Switch::Wind => &$($mutable)? $settings.own.wind,
            Switch::FlatView => &$($mutable)? $settings.own.flat_view,
            Switch::Minimap => &$($mutable)? $settings.own.minimap,
            Switch::LevelOfDetail => &$($mutable)? $settings.own.level_of_detail,
            Switch::Statistics => &$($mutable)? $settings.own.statistics,
            Switch::Areas => &$($mutable)? $settings.own.show_areas,
            Switch::Scatter => &$($mutable)? $settings.own.show_scatter,
            Switch::VertexDots => &$($mutable)? $settings.vertices,
            Switch::ChunkBoundaries => &$($mutable)? $settings.chunks,
            Switch::LodBoundaries => &$($mutable)? $settings.lod,
            Switch::SlopeView => &$($mutable)? $settings.own.slope_view,
            Switch::WeightView => &$($mutable)? $settings.own.weight_view,
            Switch::Wireframe => &$($mutable)? $settings.own.wireframe,
            Switch::Terrain => &$($mutable)? $settings.show_terrain,
            Switch::Helpers => &$($mutable)? $settings.show_helpers,
            Switch::Lighting => &$($mutable)? $settings.show_lighting,
            Switch::Characters => &$($mutable)? $settings.show_characters,
            Switch::Props => &$($mutable)? $settings.show_props,
            Switch::Gameplay => &$($mutable)? $settings.show_gameplay,
            Switch::FullLevel => &$($mutable)? $settings.show_full,
        }
    };
}

impl Switch {
    pub(crate) const DEBUG: [Self; 7] = [
        Self::VertexDots,
        Self::ChunkBoundaries,
        Self::LodBoundaries,
        Self::SlopeView,
        Self::WeightView,
        Self::Wireframe,
        Self::Areas,
    ];
    pub(crate) const VISIBILITY: [Self; 8] = [
        Self::Terrain,
        Self::Helpers,
        Self::Lighting,
        Self::Characters,
        Self::Props,
        Self::Gameplay,
        Self::FullLevel,
        Self::Scatter,
    ];

    pub(crate) const JOINTS: [Self; 3] = [Self::Joints, Self::AllJoints, Self::Limits];

    /// The one workspace in which it has an effect.
    pub(crate) fn workspace(self) -> Option<Workspace> {
        match self {
            Self::Snap
            | Self::ThirdPerson
            | Self::GroundDetail
            | Self::GroundCover
            | Self::Wind
            | Self::FlatView
            | Self::Minimap
            | Self::LevelOfDetail
            | Self::Areas
            | Self::Reference
            | Self::Statistics => None,
            Self::LocalAxes => Some(Workspace::Level),
            Self::Joints | Self::AllJoints | Self::Limits => Some(Workspace::Character),
            _ => Some(Workspace::Land),
        }
    }

    pub(crate) fn flip(self, settings: &mut Settings) {
        *setting!(self, &mut settings) ^= true;
        // These show only with the overlay, and ticking one is asking to see it.
        let in_overlay =
            matches!(self, Self::WorldUnits | Self::VertexDots | Self::ChunkBoundaries | Self::LodBoundaries);
        settings.grid |= in_overlay && self.is_on(settings);
    }

    pub(crate) fn is_on(self, settings: &Settings) -> bool {
        *setting!(self, &settings)
    }

    pub(super) fn spec(self) -> Spec {
        match self {
            Self::Overlay => spec("Grid overlay", "World lines, vertex dots, chunk and LOD marks together.")
                .key(Key::G)
                .icon(Icon::Grid),
            Self::WorldUnits => spec("World units", "Minor and major lines at the world's X and Z."),
            Self::Snap => spec("Snap", "Keeps the brush on the minor grid, and a gizmo to its steps.")
                .key(Key::X)
                .icon(Icon::Snap),
            Self::Contours => {
                spec("Contour lines", "Lines of equal height. Each fifth is stronger.").key(Key::K).icon(Icon::Contours)
            }
            Self::Reference => {
                spec("Show reference image", "Shows the picture that is laid on the ground for tracing.")
            }
            Self::GroundDetail => {
                spec("Ground detail and shadows", "Off draws the ground in plain colours, which is quicker.")
            }
            Self::GroundCover => {
                spec("Ground cover", "Grass, flowers and pebbles near the camera. Each paint class has its own.")
            }
            Self::Wind => {
                spec("Wind and moving water", "They always run in Play. While they do, the window keeps drawing.")
            }
            Self::FlatView => {
                spec("Flat View", "Draws the ground as a plane, for laying out a plan. No height changes.")
                    .key(Key::P)
                    .icon(Icon::Plan)
            }
            Self::Minimap => spec("Minimap", "The terrain from above, in the viewport's corner.").key(Key::N),
            Self::LevelOfDetail => spec("Level of detail", "Draws distant ground and props with fewer triangles."),
            Self::Statistics => spec("Statistics", "Frame times, triangles, draw calls, jobs and memory.").key(Key::F3),
            Self::Areas => spec("Areas", "Outlines the areas of a large world: resident, loading, unsaved or on disk."),
            Self::Scatter => spec("Scattered models", "Shows the trees and rocks of the Scatter brush."),
            Self::VertexDots => spec("Vertex dots", "A dot on each height sample. They fade with the minor grid."),
            Self::ChunkBoundaries => spec("Chunk boundaries", "The edges of the squares that are meshed together."),
            Self::LodBoundaries => spec(
                "LOD boundaries",
                "Tints each coarser level in use. The cross in a chunk is brighter with the LOD flag on.",
            ),
            Self::SlopeView => spec("Slope classes", "Green is flat (below 0.25), amber slope (below 1), red cliff."),
            Self::WeightView => spec(
                "Paint weight",
                "Shows how much of the chosen paint class there is: dark for none, through red, to yellow for all.",
            ),
            Self::Wireframe => spec("Wireframe", "The edges of the ground's triangles."),
            Self::Terrain => spec("Terrain", "Shows the ground."),
            Self::Helpers => spec("Landscape helpers", "Shows the grid and the brush's rings."),
            Self::Lighting => spec("Lighting", "Off shows plain colours. The level's lights stay as they are."),
            Self::Characters => spec("Characters", "Shows entities with joints."),
            Self::LocalAxes => spec("Local axes", "The gizmo follows the entity's own axes, and not the world's.")
                .key(Key::L)
                .icon(Icon::Axes),
            Self::Joints => spec("Joint helpers", "Dots on the joints, and lines between them."),
            Self::AllJoints => spec("All joints", "Off shows helpers on the selected joints alone."),
            Self::Limits => spec("Limits", "The selected joint's arc, cone or slide."),
            Self::ThirdPerson => spec("Play in third person", "V switches the view during Play."),
            Self::Props => spec("Props", "Shows meshes and blocks."),
            Self::Gameplay => spec("Gameplay actors", "Shows cameras and player starts."),
            Self::FullLevel => {
                spec("Show Full Level", "Shows characters, props and gameplay actors, whatever their switches say.")
            }
        }
    }
}
