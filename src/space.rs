//! Poses, rays and boxes, all in f64.

use glam::{DQuat, DVec3, dvec3};

/// A place and a turn. Scale is not part of it, because scale never reaches an entity's children.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    pub(crate) fn to_outer(self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    /// Subtracts before it turns, so that a far position costs no precision.
    pub(crate) fn to_local(self, outer: DVec3) -> DVec3 {
        self.rotation.inverse() * (outer - self.position)
    }

    /// Where `child`, given relative to this pose, stands.
    pub(crate) fn carry(self, child: Self) -> Self {
        Self { position: self.to_outer(child.position), rotation: self.rotation * child.rotation }
    }

    /// The reverse of [`Self::carry`].
    pub(crate) fn relative(self, outer: Self) -> Self {
        Self { position: self.to_local(outer.position), rotation: self.rotation.inverse() * outer.rotation }
    }

    pub(crate) fn ray_to_local(self, ray: Ray) -> Ray {
        Ray { from: self.to_local(ray.from), direction: self.rotation.inverse() * ray.direction }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ray {
    pub from: DVec3,
    pub direction: DVec3,
}

impl Ray {
    pub(crate) fn at(self, distance: f64) -> DVec3 {
        self.from + self.direction * distance
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub(crate) fn around(centre: DVec3, half: DVec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    pub(crate) fn of(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn centre(self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub(crate) fn half(self) -> DVec3 {
        (self.max - self.min) / 2.0
    }

    pub(crate) fn grown(self, factor: f64) -> Self {
        Self::around(self.centre(), self.half() * factor)
    }

    pub(crate) fn corners(self) -> [DVec3; 8] {
        let pick = |corner: usize, axis: usize| if corner >> axis & 1 == 0 { self.min[axis] } else { self.max[axis] };
        std::array::from_fn(|corner| dvec3(pick(corner, 0), pick(corner, 1), pick(corner, 2)))
    }

    pub(crate) fn meets(self, ray: Ray) -> bool {
        // The margin gives a flat mesh's box some thickness.
        let (a, b) = ((self.min - 1e-6 - ray.from) / ray.direction, (self.max + 1e-6 - ray.from) / ray.direction);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element()
    }

    /// The upright box around this one once it is scaled and posed.
    pub(crate) fn placed(self, pose: Pose, scale: DVec3) -> Self {
        let half = glam::DMat3::from_quat(pose.rotation).abs() * (self.half() * scale.abs());
        Self::around(pose.to_outer(self.centre() * scale), half)
    }
}
