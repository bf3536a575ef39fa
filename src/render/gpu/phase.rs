//! The phases of a frame, and the formats of what each draws into.

pub(super) const LIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// Of the picture and of the marks on surfaces. The shaders do the sRGB encoding.
pub(super) const DISPLAY_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The phases run in this order.
///
/// `Opaque` and `Water` are the scene phases. Their shaders return the `SceneOutput` of `lib/targets.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Writes depth alone, into a shadow map.
    Shadow,
    Opaque,
    /// Blends over what is solid, and writes no depth.
    Water,
    /// Draws the water again with the land that it mirrors, to be laid over the scene.
    Mirror,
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
            Self::Water => "water",
            Self::Mirror => "mirror",
            Self::Post => "post",
            Self::Overlay => "overlay",
        }
    }

    pub(super) fn colour_formats(self) -> &'static [wgpu::TextureFormat] {
        match self {
            Self::Shadow => &[],
            Self::Opaque | Self::Water => &[LIGHT_FORMAT, DISPLAY_FORMAT],
            Self::Mirror => &[LIGHT_FORMAT],
            Self::Post | Self::Overlay => &[DISPLAY_FORMAT],
        }
    }

    /// Depth is reversed: the far plane is 0.
    pub(super) fn depth(self) -> Option<wgpu::DepthStencilState> {
        (self < Self::Mirror).then(|| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(self != Self::Water),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }

    pub(super) fn is_scene(self) -> bool {
        matches!(self, Self::Opaque | Self::Water)
    }

    /// How its pipelines blend, unless they say otherwise.
    pub(super) fn blend(self) -> Option<wgpu::BlendState> {
        let over = wgpu::BlendComponent::OVER;
        match self {
            Self::Shadow | Self::Opaque | Self::Post => None,
            // The scene's targets keep data in their alpha, so water dims that and adds none of its own.
            Self::Water => Some(wgpu::BlendState {
                color: over,
                alpha: wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Zero, ..over },
            }),
            Self::Mirror | Self::Overlay => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        }
    }
}
