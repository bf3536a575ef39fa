//! One writer for each target. To add one, write a file like `gltf.rs`, and list it here and in `target.rs`.

mod engine;
mod gltf;
mod godot;
mod jarvig;
mod unity;
mod unreal;

use self::engine::Engine;
use super::target::Target;

pub(super) fn of(target: Target) -> Engine {
    match target {
        Target::Gltf => gltf::ENGINE,
        Target::Godot => godot::ENGINE,
        Target::Terrain3d => godot::WITH_TERRAIN3D,
        Target::Unity => unity::ENGINE,
        Target::Unreal => unreal::ENGINE,
        Target::Jarvig => jarvig::ENGINE,
    }
}
