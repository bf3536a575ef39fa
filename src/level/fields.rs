//! Every field of `jarvig.level` that we know, in the engine's order.
//!
//! The reader checks files against these tables, commands check edits, new components take their
//! defaults from them, and the inspector draws them.

use std::f64::consts::{FRAC_PI_2, PI};

use super::field_spec::Kind::{self, *};
use super::field_spec::{Component, FieldSpec};

/// The least and the most for Einstein detail. An edit outside them is refused, and a file's value is brought within them.
pub(super) const DENSITY: [f64; 2] = [0.01, 100.0];
pub(super) const DISPLACEMENT_M: [f64; 2] = [0.0, 10.0];
pub(super) const ERROR_PX: [f64; 2] = [0.0, 1000.0];
pub(super) const DISTANCE_M: [f64; 2] = [0.0, 1000.0];

const fn field(
    key: &'static str,
    label: &'static str,
    kind: Kind,
    default: &'static str,
    help: &'static str,
) -> FieldSpec {
    FieldSpec { key, label, kind, default, help, required: true }
}

const fn optional(field: FieldSpec) -> FieldSpec {
    FieldSpec { required: false, ..field }
}

const fn from(min: f64, unit: &'static str) -> Kind {
    Number { min, max: 1e8, unit }
}

const fn between([min, max]: [f64; 2], unit: &'static str) -> Kind {
    Number { min, max, unit }
}

const SHARE: Kind = Number { min: 0.0, max: 1.0, unit: "" };
const LENGTH: Kind = from(0.001, " m");
const SIGNED_LENGTH: Kind = from(-1e7, " m");
const TURN: Kind = Angle { min: -2.0 * PI, max: 2.0 * PI };
const PRIORITY: Kind = Whole { min: -1e6, max: 1e6 };
const ENABLED: FieldSpec = field("enabled", "Enabled", Flag, "true", "Whether this has any effect.");
const METALLIC: FieldSpec = field("metallic", "Metallic", SHARE, "0", "0 for most things, 1 for bare metal.");

pub(crate) const WORLD: &[FieldSpec] = &[
    field("enabled", "Sky light", Flag, "true", "Whether sky and ground light the level."),
    field("intensity", "Intensity", from(0.0, ""), "0.2", "The strength of sky and ground light."),
    field("upper", "Sky colour", Colour, "[0.55,0.68,0.86]", "The light from above."),
    field("lower", "Ground colour", Colour, "[0.22,0.16,0.11]", "The light from below."),
    field(
        "probe_update_policy",
        "Probe updates",
        Word(&["static", "on-demand", "on-transform", "on-lighting", "time-sliced"]),
        "\"static\"",
        "When the engine renders reflection probes again.",
    ),
];

const TRANSFORM: &[FieldSpec] = &[
    field("translation", "Position", Position, "[0,0,0]", "Metres. Relative to the parent only with a Joint."),
    field("rotation", "Rotation", Rotation, "[0,0,0,1]", "Degrees about X, Y and Z."),
    field("scale", "Scale", Size, "[1,1,1]", "Sizes this entity's own mesh, never its children."),
];

pub(crate) const MATERIAL: &[FieldSpec] = &[
    field(
        "scheme",
        "Source",
        Word(&["jarvig.builtin", "jarvig.material", "jarvig.mesh"]),
        "\"jarvig.builtin\"",
        "A builtin material, a texture set of the engine, or the model's own.",
    ),
    field("name", "Material name", Text, "\"standard_white\"", "The builtin material or the texture set."),
    field(
        "base_color",
        "Base colour",
        Rgba,
        "[0.8,0.8,0.8,1]",
        "Multiplies any texture, and replaces a model's own colour.",
    ),
    METALLIC,
    field("roughness", "Roughness", SHARE, "0.7", "0 is a mirror, 1 is matt."),
    field("emissive", "Emissive", Glow, "[0,0,0,0]", "The light that the surface gives off."),
    optional(field("uv_scale", "UV scale", from(0.001, ""), "1", "How often a texture set repeats.")),
    optional(field("normal_scale", "Normal scale", from(0.0, ""), "1", "The strength of a texture set's normals.")),
];

const RADIUS: FieldSpec = field("radius_m", "Radius", LENGTH, "0.5", "From the centre to the surface.");

pub(crate) const BUILTIN_MESHES: &[(&str, &[FieldSpec])] = &[
    ("cube", &[field("size_m", "Size", LENGTH, "1", "The length of an edge.")]),
    (
        "sphere",
        &[
            field("shading", "Shading", Word(&["smooth", "flat"]), "\"smooth\"", "Flat shows the facets."),
            RADIUS,
            field("segments", "Segments", Whole { min: 3.0, max: 256.0 }, "32", "Facets around."),
            field("rings", "Rings", Whole { min: 2.0, max: 256.0 }, "24", "Facets from pole to pole."),
        ],
    ),
    ("capsule", &[RADIUS, field("height_m", "Height", LENGTH, "1", "The straight part, along Y.")]),
    (
        "floor",
        &[field("width_m", "Width", LENGTH, "4", "Along X."), field("depth_m", "Depth", LENGTH, "4", "Along Z.")],
    ),
    (
        "emissive_panel",
        &[field("width_m", "Width", LENGTH, "1", "Along Y."), field("height_m", "Height", LENGTH, "1", "Along Z.")],
    ),
    ("near_triangle", &[]),
    ("far_triangle", &[]),
];

const SURFACE: FieldSpec = field("material", "Material", Material, "{}", "How the surface takes light.");

const MESH_RENDERER: &[FieldSpec] = &[
    field("visible", "Visible", Flag, "true", "Whether the mesh is drawn."),
    optional(field("cast_shadows", "Cast shadows", Flag, "true", "Whether it throws a shadow.")),
    optional(field("receive_shadows", "Receive shadows", Flag, "true", "Whether shadows fall on it.")),
    field("mesh", "Mesh", Mesh, r#"{"scheme":"jarvig.builtin","name":"cube","size_m":1}"#, "The shape."),
    SURFACE,
];

const CONE: Kind = Angle { min: 0.0, max: FRAC_PI_2 };
const ENGINE_SHADOWS: &str = "A shadow setting for the engine.";

const LIGHT: &[FieldSpec] = &[
    ENABLED,
    field("color", "Colour", Colour, "[1,0.96,0.9]", "The light's colour."),
    field("intensity", "Intensity", from(0.0, ""), "2.5", "Lux for a directional light, else candela."),
    field("range_m", "Range", from(0.0, " m"), "0", "Where the light ends; 0 for no cut-off."),
    field("inner_radians", "Inner angle", CONE, "0", "The half angle of a spot's full light."),
    field("outer_radians", "Outer angle", CONE, "0", "The half angle at which a spot is dark."),
    optional(field("cast_shadows", "Cast shadows", Flag, "true", "Whether things throw shadows in this light.")),
    optional(field("shadow_resolution", "Shadow size", Whole { min: 0.0, max: 8192.0 }, "0", ENGINE_SHADOWS)),
    optional(field("depth_bias_m", "Depth bias", from(0.0, " m"), "0.002", ENGINE_SHADOWS)),
    optional(field("slope_bias_m", "Slope bias", from(0.0, " m"), "0.01", ENGINE_SHADOWS)),
    optional(field("normal_bias_m", "Normal bias", from(0.0, " m"), "0.004", ENGINE_SHADOWS)),
    optional(field("filter_radius", "Filter radius", from(0.0, ""), "2", ENGINE_SHADOWS)),
    optional(field("shadow_distance_m", "Shadow distance", from(0.0, " m"), "0", ENGINE_SHADOWS)),
    optional(field("cascade_count", "Cascades", Whole { min: 0.0, max: 4.0 }, "0", ENGINE_SHADOWS)),
    optional(field("cascade_distribution", "Cascade split", SHARE, "0.5", ENGINE_SHADOWS)),
];

const PROBE: &[FieldSpec] = &[
    ENABLED,
    field("radius_m", "Radius", LENGTH, "8", "How far the probe reaches."),
    field("intensity", "Intensity", from(0.0, ""), "1", "The strength of its reflections."),
    field("priority", "Priority", PRIORITY, "0", "Where probes overlap, the higher wins."),
    field("resolution", "Resolution", Count(&[32, 64, 128, 256]), "64", "Pixels along a face."),
];

const CAMERA: &[FieldSpec] = &[
    ENABLED,
    field("projection", "Projection", Word(&["Perspective", "Orthographic"]), "\"Perspective\"", "The kind of lens."),
    field("vertical_fov_deg", "Field of view", Number { min: 1.0, max: 179.0, unit: "°" }, "60", "Top to bottom."),
    field("ortho_height_m", "Ortho height", LENGTH, "10", "What an orthographic camera sees, top to bottom."),
    field("near_m", "Near", LENGTH, "0.1", "The nearest thing seen."),
    field("far_m", "Far", LENGTH, "1000", "The farthest thing seen."),
    field("priority", "Priority", PRIORITY, "0", "Of several cameras, the higher wins."),
    field("viewport", "Viewport", Shares, "[0,0,1,1]", "Left, top, width and height, as shares of the screen."),
];

const QUARTER: &str = "1.5707963267948966";
const BACK_QUARTER: &str = "-1.5707963267948966";

const JOINT: &[FieldSpec] = &[
    field("kind", "Kind", Word(&["Fixed", "Hinge", "Ball", "Universal", "Prismatic"]), "\"Ball\"", "How it may move."),
    field("rest_translation", "Rest position", Position, "[0,0,0]", "Relative to the parent."),
    field("rest_rotation", "Rest rotation", Rotation, "[0,0,0,1]", "The limits count from here."),
    field("axis", "Axis", Direction, "[0,1,0]", "The hinge, twist or slide axis."),
    field(
        "secondary_axis",
        "Second axis",
        Direction,
        "[1,0,0]",
        "A universal joint's other axis, and the first that a ball swings about.",
    ),
    field("hinge_min_rad", "Hinge min", TURN, BACK_QUARTER, "The least angle about the axis."),
    field("hinge_max_rad", "Hinge max", TURN, QUARTER, "The greatest angle about the axis."),
    field("swing_rad", "Swing limit", Angle { min: 0.0, max: PI }, QUARTER, "The half angle of the cone."),
    field("twist_min_rad", "Twist min", TURN, BACK_QUARTER, "The least twist about the axis."),
    field("twist_max_rad", "Twist max", TURN, QUARTER, "The greatest twist about the axis."),
    field("primary_min_rad", "Primary min", TURN, BACK_QUARTER, "The least angle about the axis."),
    field("primary_max_rad", "Primary max", TURN, QUARTER, "The greatest angle about the axis."),
    field("secondary_min_rad", "Second min", TURN, BACK_QUARTER, "The least angle about the second axis."),
    field("secondary_max_rad", "Second max", TURN, QUARTER, "The greatest angle about the second axis."),
    field("linear_min_m", "Slide min", SIGNED_LENGTH, "-1", "The least slide along the axis."),
    field("linear_max_m", "Slide max", SIGNED_LENGTH, "1", "The greatest slide along the axis."),
    field("stiffness", "Stiffness", from(0.0, ""), "0", "Only stored."),
    field("damping", "Damping", from(0.0, ""), "0", "Only stored."),
];

const PLAYER_START: &[FieldSpec] = &[
    field("player", "Player", Text, "\"\"", "Empty, or a .jarvigplayer file relative to the project."),
    field("preview", "Preview", Flag, "true", "Whether the engine's editor shows the player here."),
];

const BLOCK: &[FieldSpec] = &[field("size_m", "Size", Size, "[1,1,1]", "Metres along X, Y and Z."), SURFACE];

const STORED: &str = "Stored for the engine. It changes no height.";

const TERRAIN: &[FieldSpec] = &[
    field("width_m", "Width", LENGTH, "512", "Along X."),
    field("depth_m", "Depth", LENGTH, "512", "Along Z."),
    field("spacing_m", "Spacing", LENGTH, "1", "From one sample to the next."),
    field("chunk_m", "Chunk", LENGTH, "64", "The side of the squares that are meshed together."),
    field("height_min", "Height min", SIGNED_LENGTH, "-256", "Brushes go no lower."),
    field("height_max", "Height max", SIGNED_LENGTH, "256", "Brushes go no higher."),
    field("collision", "Collision", Flag, "true", "Whether gameplay gets a height from this terrain."),
    field("lod", "LOD flag", Flag, "false", "Stored for the engine. It brightens the LOD marks."),
    field("debug", "Debug flag", Flag, "false", STORED),
    field("material", "Material", Text, "\"standard_white\"", "The engine's material for the ground."),
    field("base_color", "Base colour", Rgba, "[0.42,0.48,0.3,1]", "The colour of paint class 0."),
    METALLIC,
    field("roughness", "Roughness", SHARE, "0.92", "0 is a mirror, 1 is matt."),
    field("heights", "Heights", Samples, "\"\"", ""),
    field("layers", "Layers", Samples, "\"\"", ""),
    field("einstein", "Detail", Flag, "false", "Stones and cracks stand out of the ground near the camera."),
    field(
        "einstein_seed",
        "Seed",
        Whole { min: 0.0, max: u32::MAX as f64 },
        "1",
        "Another seed lays the stones out another way.",
    ),
    field(
        "einstein_density",
        "Density",
        between(DENSITY, ""),
        "1",
        "How finely the material is shuffled. At 1, each half a square metre shows another part of it.",
    ),
    field(
        "einstein_displacement_m",
        "Displacement",
        between(DISPLACEMENT_M, " m"),
        "0.05",
        "How far the highest stones stand out. The player still walks on the plain ground.",
    ),
    field(
        "einstein_error_px",
        "Error",
        between(ERROR_PX, " px"),
        "1",
        "Relief that would look smaller than this is left out. More is quicker, and coarser.",
    ),
    field(
        "einstein_distance_m",
        "Distance",
        between(DISTANCE_M, " m"),
        "8",
        "It fades away toward this distance from the camera.",
    ),
    field(
        "einstein_surface_class",
        "Surface class",
        Whole { min: 0.0, max: 255.0 },
        "0",
        "Only this paint class gets it. 0 means every class. Roads and pads stay smooth.",
    ),
    field(
        "cliff",
        "Cliff projection",
        Word(&["Horizontal XZ", "Dominant Axis"]),
        "\"Horizontal XZ\"",
        "Horizontal XZ leaves slopes over about 40° smooth. Dominant Axis gives them relief from the side.",
    ),
    field(
        "einstein_debug_colors",
        "Debug colours",
        Flag,
        "false",
        "Tints and outlines each hat. Mirrored ones are dark blue.",
    ),
    field("einstein_collision", "Detail collision", Flag, "false", "The engine refuses a level with this on."),
];

const fn component(name: &'static str, since_version: u32, payload: bool, fields: &'static [FieldSpec]) -> Component {
    Component { name, since_version, payload, fields }
}

pub(crate) const COMPONENTS: &[Component] = &[
    component("WorldSettings", 1, false, &[]),
    component("Transform", 1, false, TRANSFORM),
    component("MeshRenderer", 1, true, MESH_RENDERER),
    component("DirectionalLight", 1, true, LIGHT),
    component("PointLight", 1, true, LIGHT),
    component("SpotLight", 1, true, LIGHT),
    component("ReflectionProbe", 1, true, PROBE),
    component("Camera", 2, true, CAMERA),
    component("Joint", 3, false, JOINT),
    component("Terrain", 4, true, TERRAIN),
    component("PlayerStart", 5, false, PLAYER_START),
    component("ParametricBlock", 6, false, BLOCK),
];
