//! A map of samples whose type is known only at run time.

use std::any::Any;

use crate::grid::tile_map::SourceId;
use crate::grid::{Sample, SampleRect, TileKey, TileMap};
use crate::terrain::weights::{PartialPaint, no_weights};

/// A type that a channel's samples can have.
pub(crate) trait ChannelSample: Sample + PartialEq {
    fn to_f64(self) -> f64;

    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;

    fn typed(map: &TileMap<Self>) -> TypedMap<'_>;

    /// Whether a file may hold it. A number must be finite as an f32.
    fn is_valid(self) -> bool {
        (self.to_f64() as f32).is_finite()
    }

    /// This sample with the change from `base` to `theirs` made to it too.
    fn with_change(self, base: Self, theirs: Self) -> Self {
        Self::from_f64(self.to_f64() + (theirs.to_f64() - base.to_f64()))
    }

    /// A map in which every sample is this one.
    fn everywhere(self) -> TileMap<Self> {
        TileMap::filled(self)
    }
}

/// A [`Plane`] as the map that it is. [`with_typed_map`] matches on it.
pub(crate) enum TypedMap<'a> {
    U8(&'a TileMap<u8>),
    U16(&'a TileMap<u16>),
    U64(&'a TileMap<u64>),
    F32(&'a TileMap<f32>),
    F64(&'a TileMap<f64>),
}

macro_rules! channel_sample {
    ($type:ty, $variant:ident, |$value:ident| $rounded:expr) => {
        impl ChannelSample for $type {
            fn to_f64(self) -> f64 {
                self.into()
            }

            fn from_f64($value: f64) -> Self {
                $rounded
            }

            fn typed(map: &TileMap<Self>) -> TypedMap<'_> {
                TypedMap::$variant(map)
            }
        }
    };
}

channel_sample!(u8, U8, |value| value.round() as u8);
channel_sample!(u16, U16, |value| value.round() as u16);
channel_sample!(f32, F32, |value| value as f32);
channel_sample!(f64, F64, |value| value);

/// A u64 is a [`PartialPaint`], or a set of bits. It is never blended as a number.
impl ChannelSample for u64 {
    fn to_f64(self) -> f64 {
        self as f64
    }

    fn from_f64(value: f64) -> Self {
        value as Self
    }

    fn typed(map: &TileMap<Self>) -> TypedMap<'_> {
        TypedMap::U64(map)
    }

    fn is_valid(self) -> bool {
        PartialPaint(self).is_valid()
    }

    fn with_change(self, base: Self, theirs: Self) -> Self {
        self & theirs | (self | theirs) & !base
    }

    fn everywhere(self) -> TileMap<Self> {
        if self == 0 { no_weights() } else { TileMap::filled(self) }
    }
}

/// Evaluates an expression that is generic over samples, with `$map` bound to a plane's `&TileMap`.
macro_rules! with_typed_map {
    ($plane:expr, |$map:ident| $body:expr) => {
        match $plane.typed() {
            $crate::terrain::channels::TypedMap::U8($map) => $body,
            $crate::terrain::channels::TypedMap::U16($map) => $body,
            $crate::terrain::channels::TypedMap::U64($map) => $body,
            $crate::terrain::channels::TypedMap::F32($map) => $body,
            $crate::terrain::channels::TypedMap::F64($map) => $body,
        }
    };
}

pub(crate) use with_typed_map;

/// A [`TileMap`] of any [`ChannelSample`]. Bytes are little-endian, and hold a rectangle row by row.
///
/// The methods that take a second plane panic unless it has the same type of sample. Those without a comment are the
/// map's own methods of that name.
pub(crate) trait Plane: Any + Send + Sync {
    fn typed(&self) -> TypedMap<'_>;

    fn boxed(&self) -> Box<dyn Plane>;

    /// Makes this a clone of `other`.
    fn assign(&mut self, other: &dyn Plane);

    fn sample_bytes(&self) -> usize;

    /// The value of the samples that were never written, as bytes.
    fn blank_bytes(&self) -> Vec<u8>;

    fn bytes(&self, rect: SampleRect) -> Vec<u8>;

    /// The reverse of [`Self::bytes`]. A tile that stays the same stays shared.
    fn put(&mut self, rect: SampleRect, bytes: &[u8]);

    /// Whether a file may hold all of these samples.
    fn are_valid(&self, bytes: &[u8]) -> bool;

    /// The sample `ours`, with the change from `base` to `theirs` added.
    fn with_change_added(&self, base: &[u8], ours: &[u8], theirs: &[u8]) -> Vec<u8>;

    fn page(&mut self);

    fn source_id(&self) -> Option<SourceId>;

    fn is_written(&self, rect: SampleRect) -> bool;

    fn has_lost_tile(&self, rect: SampleRect) -> bool;

    fn is_clone_of(&self, other: &dyn Plane) -> bool;

    fn has_origin_of(&self, other: &dyn Plane) -> bool;

    fn unshared(&self, other: &dyn Plane) -> Vec<TileKey>;

    fn bytes_not_in(&self, other: Option<&dyn Plane>) -> usize;

    fn copy_from(&mut self, other: &dyn Plane, rect: SampleRect);
}

impl dyn Plane {
    /// It panics if the samples have another type.
    pub(crate) fn as_map<T: ChannelSample>(&self) -> &TileMap<T> {
        (self as &dyn Any).downcast_ref().expect("all maps of a channel have its type of sample")
    }

    /// It panics if the samples have another type.
    pub(crate) fn as_map_mut<T: ChannelSample>(&mut self) -> &mut TileMap<T> {
        (self as &mut dyn Any).downcast_mut().expect("all maps of a channel have its type of sample")
    }
}

impl Clone for Box<dyn Plane> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}

/// Converts between this machine's byte order and little-endian, in either direction.
fn swap_if_big_endian<T>(bytes: &mut [u8]) {
    if cfg!(target_endian = "big") {
        bytes.chunks_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
}

fn to_bytes<T: Sample>(samples: &[T]) -> Vec<u8> {
    let mut bytes = bytemuck::cast_slice(samples).to_vec();
    swap_if_big_endian::<T>(&mut bytes);
    bytes
}

fn from_bytes<T: Sample>(bytes: &[u8]) -> Vec<T> {
    let mut samples = bytemuck::pod_collect_to_vec(bytes);
    swap_if_big_endian::<T>(bytemuck::cast_slice_mut(&mut samples));
    samples
}

impl<T: ChannelSample> Plane for TileMap<T> {
    fn typed(&self) -> TypedMap<'_> {
        T::typed(self)
    }

    fn boxed(&self) -> Box<dyn Plane> {
        Box::new(self.clone())
    }

    fn assign(&mut self, other: &dyn Plane) {
        self.clone_from(other.as_map());
    }

    fn sample_bytes(&self) -> usize {
        size_of::<T>()
    }

    fn blank_bytes(&self) -> Vec<u8> {
        to_bytes(&[self.blank()])
    }

    fn bytes(&self, rect: SampleRect) -> Vec<u8> {
        to_bytes(&self.read(rect))
    }

    fn put(&mut self, rect: SampleRect, bytes: &[u8]) {
        self.write_changed(rect, &from_bytes(bytes));
    }

    fn are_valid(&self, bytes: &[u8]) -> bool {
        from_bytes(bytes).into_iter().all(T::is_valid)
    }

    fn with_change_added(&self, base: &[u8], ours: &[u8], theirs: &[u8]) -> Vec<u8> {
        let [base, ours, theirs] = [base, ours, theirs].map(|bytes| from_bytes::<T>(bytes)[0]);
        to_bytes(&[ours.with_change(base, theirs)])
    }

    fn page(&mut self) {
        Self::page(self);
    }

    fn source_id(&self) -> Option<SourceId> {
        Self::source_id(self)
    }

    fn is_written(&self, rect: SampleRect) -> bool {
        Self::is_written(self, rect)
    }

    fn has_lost_tile(&self, rect: SampleRect) -> bool {
        Self::has_lost_tile(self, rect)
    }

    fn is_clone_of(&self, other: &dyn Plane) -> bool {
        Self::is_clone_of(self, other.as_map())
    }

    fn has_origin_of(&self, other: &dyn Plane) -> bool {
        Self::has_origin_of(self, other.as_map())
    }

    fn unshared(&self, other: &dyn Plane) -> Vec<TileKey> {
        Self::unshared(self, other.as_map())
    }

    fn bytes_not_in(&self, other: Option<&dyn Plane>) -> usize {
        Self::bytes_not_in(self, other.map(<dyn Plane>::as_map))
    }

    fn copy_from(&mut self, other: &dyn Plane, rect: SampleRect) {
        Self::copy_from(self, other.as_map(), rect);
    }
}
