//! Line icons, for the viewport's markers and the window's buttons alike. They are sharp at any scale.

use crate::level::extras::Block;
use glam::{Vec2, vec2};

use crate::level::components::LightKind;
use crate::level::{Entity, Role};
use crate::terrain::stack::features::{FeatureKind, Outline};
use crate::tools::stroke::BrushKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Icon {
    Select,
    Sculpt,
    Smooth,
    Flatten,
    Paint,
    Terrain,
    Undo,
    Redo,
    Save,
    Open,
    Grid,
    Snap,
    Frame,
    TopDown,
    World,
    Cube,
    Sun,
    Bulb,
    Spot,
    Probe,
    Camera,
    Flag,
    Person,
    Move,
    Rotate,
    Scale,
    Axes,
    Drop,
    Play,
    Import,
    Mirror,
    Joint,
    SetHeight,
    Ramp,
    Terrace,
    Noise,
    Stamp,
    Rain,
    Ruler,
    Road,
    River,
    Route,
    Trace,
    Lake,
    Fence,
    Pad,
    Peak,
    Patch,
    Dice,
    Layers,
    Contours,
    Cliff,
    Tree,
    Decal,
    Plan,
    Area,
    Hole,
    Solo,
    Lock,
    Copy,
    Up,
    Down,
    Group,
    Prefab,
    Eye,
    Wedge,
    Stairs,
    Cylinder,
    Doorway,
    Unknown,
}

impl Icon {
    pub(crate) fn of(entity: &Entity) -> Self {
        match (entity.role, entity.light.map(|light| light.kind)) {
            (_, Some(LightKind::Directional)) => Self::Sun,
            (_, Some(LightKind::Point)) => Self::Bulb,
            (_, Some(LightKind::Spot)) => Self::Spot,
            _ if entity.decal().is_some() => Self::Decal,
            _ if let Some(block) = entity.block() => Self::of_block(block),
            _ if entity.prefab().is_some() => Self::Prefab,
            _ if entity.is_group() => Self::Group,
            (Role::World, _) => Self::World,
            (Role::Terrain, _) => Self::Terrain,
            (Role::Character, _) if entity.parent.is_none() => Self::Person,
            (Role::Character, _) if entity.joint.as_ref().is_some_and(|joint| !joint.freedoms.is_empty()) => {
                Self::Joint
            }
            (Role::Prop | Role::Character, _) => Self::Cube,
            (Role::Probe, _) => Self::Probe,
            (Role::Camera, _) => Self::Camera,
            (Role::PlayerStart, _) => Self::Flag,
            (Role::Light | Role::Other, _) => Self::Unknown,
        }
    }

    /// A kind with no icon of its own gets that of its outline.
    pub(crate) fn of_feature(kind: FeatureKind) -> Self {
        match (kind, kind.outline()) {
            (FeatureKind::River, _) => Self::River,
            (FeatureKind::Lake, _) => Self::Lake,
            (_, Outline::Line) => Self::Fence,
            (FeatureKind::Noise, _) => Self::Patch,
            (FeatureKind::Landform, _) => Self::Terrain,
            (FeatureKind::Erosion, _) => Self::Rain,
            (FeatureKind::PaintRules, _) => Self::Layers,
            (FeatureKind::Biome, _) => Self::Tree,
            (FeatureKind::Sculpt, _) => Self::Sculpt,
            (FeatureKind::Paint, _) => Self::Paint,
            (FeatureKind::Copy, _) => Self::Copy,
            (_, Outline::Path) => Self::Road,
            (_, Outline::Polygon) => Self::Pad,
            (_, Outline::Circle) => Self::Peak,
        }
    }

    pub(crate) fn of_block(block: Block) -> Self {
        [Self::Cube, Self::Wedge, Self::Stairs, Self::Cylinder, Self::Doorway][block as usize]
    }

    pub(crate) fn of_brush(kind: BrushKind) -> Self {
        match kind {
            BrushKind::Sculpt => Self::Sculpt,
            BrushKind::Smooth => Self::Smooth,
            BrushKind::Flatten => Self::Flatten,
            BrushKind::Paint => Self::Paint,
            BrushKind::SetHeight => Self::SetHeight,
            BrushKind::Ramp => Self::Ramp,
            BrushKind::Terrace => Self::Terrace,
            BrushKind::Noise => Self::Noise,
            BrushKind::Stamp => Self::Stamp,
            BrushKind::Erode => Self::Rain,
            BrushKind::Cliff => Self::Cliff,
            BrushKind::Scatter => Self::Tree,
            BrushKind::Hole => Self::Hole,
        }
    }

    /// Strokes are split by `|`. A stroke lists the x and y of its points, or is `o` with an arc's centre,
    /// radius and optional degrees. The box runs from -10 to 10, y down.
    fn drawing(self) -> &'static str {
        match self {
            Self::Select => "-5 -9 -5 6 -1 2 2 9 5 7.5 2 1 7 1 -5 -9",
            Self::Sculpt => "-10 8 -7 7 -4 3 -2 1 0 0.5 2 1 4 3 7 7 10 8|0 -3 0 -9|-3 -6 0 -9 3 -6",
            Self::Smooth => "-9 -3 -6 -8 -2 -2 2 -8 6 -2 9 -6|-9 6 -6 4 -3 3.6 0 5 3 6.4 6 6 9 4",
            Self::Flatten => "-10 8 -5 1 5 1 10 8|0 -9 0 -3|-3 -6 0 -3 3 -6",
            Self::Paint => "9 -9 -2 0 1 3 9 -9|-2 0 -6 2 -7 7 -9 9 -3 8 0 6 1 3",
            Self::Terrain => "-10 7 -3 -7 1 1 4 -3 10 7 -10 7",
            Self::Undo => "-3 -8 -8 -3 -3 2|-8 -3 3 -3|o 3 2.5 5.5 -90 90|3 8 -2 8",
            Self::Redo => "3 -8 8 -3 3 2|8 -3 -3 -3|o -3 2.5 5.5 90 270|-3 8 2 8",
            Self::Save => "-8 -8 5 -8 8 -5 8 8 -8 8 -8 -8|-4 -8 -4 -3 3 -3 3 -8|-4 8 -4 2 4 2 4 8",
            Self::Open => "-9 7 -9 -7 -3 -7 -1 -4 7 -4 7 -1|-9 7 -5 -1 10 -1 6 7 -9 7",
            Self::Grid => "-9 -4 9 -4|-9 4 9 4|-4 -9 -4 9|4 -9 4 9",
            Self::Snap => "o 0 1 8 0 180|o 0 1 3 0 180|-8 1 -8 -8 -3 -8 -3 1|8 1 8 -8 3 -8 3 1|-8 -4 -3 -4|8 -4 3 -4",
            Self::Frame => "-9 -4 -9 -9 -4 -9|4 -9 9 -9 9 -4|9 4 9 9 4 9|-4 9 -9 9 -9 4|o 0 0 3",
            Self::TopDown => "-9 -6 -3 -8 3 -6 9 -8 9 6 3 8 -3 6 -9 8 -9 -6|-3 -8 -3 6|3 -6 3 8",
            Self::World => "o 0 0 9|-9 0 9 0|0 -9 -3.5 -4 -4 0 -3.5 4 0 9 3.5 4 4 0 3.5 -4 0 -9",
            Self::Cube => "0 -9 8 -5 8 5 0 9 -8 5 -8 -5 0 -9|-8 -5 0 -1 8 -5|0 -1 0 9",
            Self::Sun => "o 0 0 4|0 -7 0 -10|0 7 0 10|-7 0 -10 0|7 0 10 0|5 5 7 7|-5 5 -7 7|5 -5 7 -7|-5 -5 -7 -7",
            Self::Bulb => "o 0 -3 6.5 120 420|-3.2 2.6 -3 6 3 6 3.2 2.6|-2 9 2 9",
            Self::Spot => "-2 -9 2 -9 3 -5 7 1 -7 1 -3 -5 -2 -9|0 5 0 9|-5 5 -7 9|5 5 7 9",
            Self::Probe => "o 0 0 9|o 0 0 5.5 190 260",
            Self::Camera => "-9 -5 3 -5 3 5 -9 5 -9 -5|3 -1 9 -5 9 5 3 1",
            Self::Flag => "-6 9 -6 -9 8 -4 -6 1",
            Self::Person => "o 0 -7 2.5|0 -4 0 3|-7 0 0 -3 7 0|-5 10 0 3 5 10",
            Self::Move => "-10 0 10 0|0 -10 0 10|-7 -3 -10 0 -7 3|7 -3 10 0 7 3|-3 -7 0 -10 3 -7|-3 7 0 10 3 7",
            Self::Rotate => "o 0 0 8 10 320|7 -10 6.2 -5 1.5 -5.5",
            Self::Scale => "-9 1 -1 1 -1 9 -9 9 -9 1|-1 1 9 -9|3 -9 9 -9 9 -3",
            Self::Axes => "-3 3 -3 -9|-3 3 9 6|-3 3 -9 9|o -3 3 1.5",
            Self::Drop => "-9 9 9 9|0 -9 0 5|-5 0 0 5 5 0",
            Self::Play => "-6 -8 8 0 -6 8 -6 -8",
            Self::Import => "-9 2 -9 9 9 9 9 2|0 -9 0 4|-4 0 0 4 4 0",
            Self::Mirror => "0 -10 0 10|-3 -6 -3 6 -10 6 -3 -6|3 -6 3 6 10 6 3 -6",
            Self::Joint => "o -2 3 3.5|-3 -0.5 -6 -9|1.5 3.5 10 5",
            Self::SetHeight => "-10 8 -6 -1 2 -1 5 8|8 -1 8 8|6 -1 10 -1|6 8 10 8|-2 -9 -2 -4|-4.5 -6.5 -2 -4 0.5 -6.5",
            Self::Ramp => "-10 7 10 7 10 -6 6 -6 -10 7",
            Self::Terrace => "-10 8 -8 3 -3 3 -1 -2 4 -2 6 -7 10 -7",
            Self::Noise => "-10 3 -8 -2 -6 4 -3 -5 -1 2 2 -2 4 6 7 -4 10 2",
            Self::Stamp => "o 0 -6 3.5|-1.5 -2.8 -2 1|1.5 -2.8 2 1|-8 1 8 1 8 5 -8 5 -8 1|-8 9 8 9",
            Self::Rain => "0 -9 -5 0.5|0 -9 5 0.5|o 0 3 5.6 -26 206",
            Self::Ruler => "-10 4 4 -10 10 -4 -4 10 -10 4|-6 0 -3 3|-3 -3 -1 -1|0 -6 3 -3",
            Self::Road => "-9 9 -3 -9|9 9 3 -9|0 -8 0 -5|0 -2 0 2|0 5 0 9",
            Self::River => "-2 -9 -6 -5 -6 -2 -1 2 -1 5 -6 9|3 -9 0 -5 1 -3 6 1 7 5 4 9",
            Self::Route => "o -7 7 2|-5 7 6 5 7 2 -6 0 -7 -3 5 -7|o 7 -7 2",
            Self::Trace => "o -6 -7 2|-5 -5 -1 -3 -3 2 3 3 5 8|1 7 5 9 8 5",
            Self::Lake => "-10 0 -6 -5 1 -6 8 -4 10 1 5 6 -4 6 -10 0|-5 0 -2 -1 1 1 4 0",
            Self::Fence => "-7 -7 -7 8|0 -7 0 8|7 -7 7 8|-10 -3 10 -3|-10 3 10 3",
            Self::Pad => "-10 2 -2 -4 10 -2 2 5 -10 2|-10 2 -10 5 2 8 10 1 10 -2|2 5 2 8",
            Self::Peak => "-10 9 -3 -1 3 -1 10 9|o 0 -6 3|0 -3 0 4",
            Self::Patch => "-9 -6 6 -9 9 6 -6 9 -9 -6|-5 2 -3 -3 0 3 2 -3 5 1",
            Self::Dice => "-8 -8 8 -8 8 8 -8 8 -8 -8|o -4 -4 0.8|o 0 0 0.8|o 4 4 0.8",
            Self::Layers => "-10 8 0 -8 10 8 -10 8|-3.5 -2.5 3.5 -2.5|-7 3 7 3",
            Self::Contours => "o 2 -1 2|o 1 -0.5 5.5|o 0 0 9",
            Self::Cliff => "-10 -7 3 -7 1 -3 4 0 2 4 4 8 10 8|-4 -7 -5 -2 -3 2",
            Self::Tree => "0 -10 5 -2 2.5 -2 8 5 -8 5 -2.5 -2 -5 -2 0 -10|0 5 0 10",
            Self::Decal => "-8 -8 8 -8 8 2 2 8 -8 8 -8 -8|8 2 2 2 2 8",
            Self::Plan => "-10 7 -5 0 10 0 5 7 -10 7|1 -10 1 -3|-2 -6 1 -3 4 -6",
            Self::Area => "-9 -9 0 -9 0 9 -9 9 -9 -9|-9 0 0 0|3 -4.5 10 -4.5|6.5 -8 6.5 -1|0 0 9 0 9 9 0 9",
            Self::Hole => "-10 8 -6 -3 -1 -8 5 -5 10 8 4.5 8|-10 8 -4.5 8|o 0 4 4.5 180 360|-4.5 4 -4.5 8|4.5 4 4.5 8",
            Self::Solo => "o 0 0 8|o 0 0 2.5",
            Self::Lock => "-7 -1 7 -1 7 9 -7 9 -7 -1|o 0 -4 4.5 180 360|-4.5 -4 -4.5 -1|4.5 -4 4.5 -1",
            Self::Copy => "o -3 -3 6.5 95 355|o 3 3 6.5|-1 6 3 -0.5 7 6",
            Self::Up => "-6 3 0 -3 6 3",
            Self::Down => "-6 -3 0 3 6 -3",
            Self::Group => {
                "-9 -5 -9 -9 -5 -9|5 -9 9 -9 9 -5|9 5 9 9 5 9|-5 9 -9 9 -9 5|-5 -5 1 -5 1 1 -5 1 -5 -5|1 -1 5 -1 5 5 -1 5 -1 1"
            }
            Self::Prefab => "-9 0 0 -9 9 0|-7 -2 -7 9 7 9 7 -2|-2 9 -2 3 2 3 2 9",
            Self::Eye => "o 0 6 11.5 212 328|o 0 -6 11.5 32 148|o 0 0 2.5",
            Self::Wedge => "-9 8 9 8 9 -7 -9 8",
            Self::Stairs => "-9 8 -9 3 -3 3 -3 -2 3 -2 3 -8 9 -8 9 8 -9 8",
            Self::Cylinder => "-7 -6 -4 -8.5 4 -8.5 7 -6 4 -3.5 -4 -3.5 -7 -6 -7 6 -4 8.5 4 8.5 7 6 7 -6",
            Self::Doorway => "-9 8 -9 -8 9 -8 9 8 3 8 3 -2 -3 -2 -3 8 -9 8",
            Self::Unknown => "o 0 -4 4.5 180 420|2.2 0 0 1.5 0 4|o 0 8 0.5",
        }
    }

    pub(crate) fn strokes(self) -> Vec<Vec<Vec2>> {
        let stroke = |text: &str| {
            let numbers: Vec<f32> = text.split(' ').filter_map(|word| word.parse().ok()).collect();
            match numbers[..] {
                [x, y, radius, ref degrees @ ..] if text.starts_with('o') => {
                    let [from, to] = degrees.try_into().unwrap_or([0.0, 360.0]);
                    let angle = |step: u8| (from + (to - from) * f32::from(step) / 20.0).to_radians();
                    (0..=20).map(|step| vec2(x, y) + Vec2::from_angle(angle(step)) * radius).collect()
                }
                _ => numbers.as_chunks().0.iter().copied().map(Vec2::from_array).collect(),
            }
        };
        self.drawing().split('|').map(stroke).collect()
    }
}
