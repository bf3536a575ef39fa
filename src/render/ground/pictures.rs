//! Pictures on the GPU that follow a changing list of sources.

use std::sync::Arc;

use rayon::prelude::*;

use crate::assets::model::Texture;
use crate::render::gpu::background::{Background, Deferred};
use crate::render::gpu::{Gpu, mips};

const LAYER_SIDE: u32 = 1024;

/// Some pictures and their GPU copy.
#[derive(Clone)]
pub(super) struct Uploaded {
    pub sources: Vec<Arc<Texture>>,
    pub view: wgpu::TextureView,
    /// For an array, the mean sRGB colour of each layer.
    pub means: Vec<[u8; 4]>,
}

/// Makes the GPU copy of some pictures under a label. With no picture it must be quick.
type Upload = fn(&Gpu, &str, Vec<Arc<Texture>>) -> Uploaded;

/// Keeps its last pictures until the next ones have been uploaded in the background.
pub(super) struct Pictures {
    label: &'static str,
    upload: Upload,
    current: Uploaded,
    next: Option<(Vec<Arc<Texture>>, Deferred<Uploaded>)>,
}

fn are_same(a: &[Arc<Texture>], b: &[Arc<Texture>]) -> bool {
    a.iter().map(Arc::as_ptr).eq(b.iter().map(Arc::as_ptr))
}

fn upload_single(gpu: &Gpu, label: &str, sources: Vec<Arc<Texture>>) -> Uploaded {
    let clear = Texture { size: [1, 1], pixels: vec![[0; 4]] };
    let view = mips::upload_picture(gpu, label, sources.first().map_or(&clear, Arc::as_ref));
    Uploaded { sources, view, means: Vec::new() }
}

fn upload_array(gpu: &Gpu, label: &str, sources: Vec<Arc<Texture>>) -> Uploaded {
    let (side, chains) = if sources.is_empty() {
        (1, vec![vec![[255; 4]]])
    } else {
        (LAYER_SIDE, sources.par_iter().map(|source| mips::chain(&mips::squared(source, LAYER_SIDE))).collect())
    };
    let view = mips::upload_layers(gpu, label, side, wgpu::TextureFormat::Rgba8UnormSrgb, &chains);
    Uploaded { sources, view, means: chains.iter().filter_map(|chain| chain.last().copied()).collect() }
}

impl Pictures {
    /// At most one picture, at its own size.
    pub(super) fn single(gpu: &Gpu, label: &'static str) -> Self {
        Self::new(gpu, label, upload_single)
    }

    /// An array with a square layer for each picture.
    pub(super) fn array(gpu: &Gpu, label: &'static str) -> Self {
        Self::new(gpu, label, upload_array)
    }

    fn new(gpu: &Gpu, label: &'static str, upload: Upload) -> Self {
        Self { label, upload, current: upload(gpu, label, Vec::new()), next: None }
    }

    pub(super) fn current(&self) -> &Uploaded {
        &self.current
    }

    /// Asks for these pictures. Until they are there, [`Self::current`] holds the last ones.
    pub(super) fn request(&mut self, gpu: &Gpu, background: &Background, wanted: Vec<Arc<Texture>>) {
        self.next.take_if(|(sources, _)| !are_same(sources, &wanted));
        if are_same(&self.current.sources, &wanted) {
            return;
        }
        let Self { label, upload, .. } = *self;
        let (_, next) = self.next.get_or_insert_with(|| {
            let gpu = gpu.clone();
            (wanted.clone(), background.start(move || upload(&gpu, label, wanted)))
        });
        if let Some(uploaded) = next.get() {
            self.current = uploaded.clone();
            self.next = None;
        }
    }
}
