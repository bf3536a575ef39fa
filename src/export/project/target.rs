//! The programs that a whole level can be exported for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Target {
    Gltf,
    Godot,
    Terrain3d,
    Unity,
    Unreal,
    Jarvig,
}

impl Target {
    pub(crate) const ALL: [Self; 6] =
        [Self::Gltf, Self::Godot, Self::Terrain3d, Self::Unity, Self::Unreal, Self::Jarvig];

    /// What the command line calls it.
    pub(crate) fn key(self) -> &'static str {
        ["gltf", "godot", "terrain3d", "unity", "unreal", "jarvig"][self as usize]
    }

    pub(crate) fn name(self) -> &'static str {
        ["glTF", "Godot", "Godot with Terrain3D", "Unity", "Unreal", "JARVIG"][self as usize]
    }

    /// What the user gets.
    pub(crate) fn help(self) -> &'static str {
        match self {
            Self::Gltf => "GLB files for Blender and the web, with instanced plants.",
            Self::Godot => "A Godot 4.4 project that needs no add-on. Open it and press Play.",
            Self::Terrain3d => "A Godot 4.4 project for the Terrain3D add-on, which you install.",
            Self::Unity => "A folder to put in Assets. One menu item there builds the scene.",
            Self::Unreal => "Landscape maps to import, and a Python script that builds the rest.",
            Self::Jarvig => "A project with paint, plants and water baked into meshes that JARVIG draws.",
        }
    }
}
