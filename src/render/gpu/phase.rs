//! The phases of a frame, and the formats of what each draws into.

pub(super) const SHADOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;
pub(super) const LIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// Of the picture and of the marks on surfaces. The shaders do the sRGB encoding.
pub(super) const DISPLAY_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// The samples to a pixel in the scene phases.
pub(super) const SCENE_SAMPLES: u32 = 4;

/// The phases run in this order.
///
/// `Opaque`, `CutOut` and `Water` are the scene phases. Their shaders return the `SceneOutput` of `lib/targets.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Writes depth alone, into the sun's shadow atlas.
    Shadow,
    Opaque,
    /// Surfaces whose textures leave holes. They are apart because a shader that discards is slower.
    CutOut,
    /// Blends over what is solid, and writes no depth.
    Water,
    /// Turns the scene's linear light into the picture.
    Post,
    /// Blends the editor's marks over the picture, in sRGB with premultiplied alpha.
    Overlay,
}

impl Phase {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Shadow => "shadow",
            Self::Opaque => "opaque",
            Self::CutOut => "cut-out",
            Self::Water => "water",
            Self::Post => "post",
            Self::Overlay => "overlay",
        }
    }

    pub(super) fn colour_formats(self) -> &'static [wgpu::TextureFormat] {
        match self {
            Self::Shadow => &[],
            Self::Opaque | Self::CutOut | Self::Water => &[LIGHT_FORMAT, DISPLAY_FORMAT],
            Self::Post | Self::Overlay => &[DISPLAY_FORMAT],
        }
    }

    /// Depth is reversed: the far plane is 0.
    pub(super) fn depth(self) -> Option<wgpu::DepthStencilState> {
        let format = match self {
            Self::Shadow => SHADOW_FORMAT,
            Self::Opaque | Self::CutOut | Self::Water => DEPTH_FORMAT,
            Self::Post | Self::Overlay => return None,
        };
        Some(wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(self != Self::Water),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }

    pub(super) fn samples(self) -> u32 {
        match self {
            Self::Opaque | Self::CutOut | Self::Water => SCENE_SAMPLES,
            Self::Shadow | Self::Post | Self::Overlay => 1,
        }
    }

    /// How its pipelines blend, unless they say otherwise.
    pub(super) fn blend(self) -> Option<wgpu::BlendState> {
        let over = wgpu::BlendComponent::OVER;
        match self {
            Self::Shadow | Self::Opaque | Self::CutOut | Self::Post => None,
            // The scene's targets keep data in their alpha, so water dims that and adds none of its own.
            Self::Water => Some(wgpu::BlendState {
                color: over,
                alpha: wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Zero, ..over },
            }),
            Self::Overlay => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        }
    }
}
