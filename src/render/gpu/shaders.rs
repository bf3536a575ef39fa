//! Composes the shaders of `assets/shaders` with naga_oil.
//!
//! A pass has one file there, with the entry points `vertex` and `fragment`. It takes what it shares with others from
//! the modules in `lib`, by `#import`, and leaves parts out by `#ifdef`.

use std::borrow::Cow;
use std::sync::{LazyLock, Mutex};

use naga_oil::compose::{ComposableModuleDescriptor, Composer, NagaModuleDescriptor, ShaderDefValue};

use super::device::Gpu;
use crate::storage::library::locked;

#[derive(Clone, Copy)]
pub(crate) struct ShaderFile {
    pub name: &'static str,
    pub source: &'static str,
}

/// The [`ShaderFile`] of `assets/shaders/NAME.wgsl`.
macro_rules! shader_file {
    ($name:literal) => {
        $crate::render::gpu::shaders::ShaderFile {
            name: $name,
            source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/shaders/", $name, ".wgsl")),
        }
    };
}
pub(crate) use shader_file;

/// The modules that shaders can import. Each comes after those that it imports.
const LIBRARY: &[ShaderFile] = &[
    shader_file!("lib/frame"),
    shader_file!("lib/colour"),
    shader_file!("lib/screen"),
    shader_file!("lib/targets"),
    shader_file!("lib/air"),
    shader_file!("lib/wind"),
    shader_file!("lib/shadows"),
    shader_file!("lib/light"),
    shader_file!("lib/sea"),
    shader_file!("lib/terrain_shadow"),
    shader_file!("lib/placement"),
    shader_file!("lib/model_part"),
    shader_file!("lib/planted"),
    shader_file!("lib/ground"),
    shader_file!("lib/river"),
    shader_file!("lib/paint"),
    shader_file!("lib/road"),
    shader_file!("lib/hats"),
    shader_file!("lib/material"),
    shader_file!("lib/finish"),
    shader_file!("lib/aids"),
    shader_file!("lib/decals"),
];

/// It keeps the modules that it has parsed, so all renderers share one.
static COMPOSER: LazyLock<Mutex<Composer>> = LazyLock::new(|| {
    let mut composer = Composer::default();
    for file in LIBRARY {
        let module = ComposableModuleDescriptor { source: file.source, file_path: file.name, ..Default::default() };
        if let Err(error) = composer.add_composable_module(module) {
            panic!("{}", error.emit_to_string(&composer));
        }
    }
    Mutex::new(composer)
});

impl ShaderFile {
    /// Compiles it with these shader defs set. The shaders are part of the program, so an error in one is a panic.
    pub(super) fn compile(self, gpu: &Gpu, label: &str, defs: &[&str]) -> wgpu::ShaderModule {
        let shader_defs = defs.iter().map(|&name| (name.to_owned(), ShaderDefValue::Bool(true))).collect();
        let descriptor =
            NagaModuleDescriptor { source: self.source, file_path: self.name, shader_defs, ..Default::default() };
        let module = {
            let mut composer = locked(&COMPOSER);
            composer.make_naga_module(descriptor).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&composer)))
        };
        let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }
}
