//! Makes ground and paint from parameters: landforms, erosion and paint rules.

pub(crate) mod erosion;
pub(crate) mod landform;
pub(crate) mod new_area;
pub(crate) mod paint_rules;
pub(crate) mod repair;
