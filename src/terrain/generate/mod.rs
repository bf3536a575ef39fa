//! Makes ground and paint from parameters: landforms, erosion and paint rules.

pub(crate) mod conditions;
pub(crate) mod erosion;
pub(crate) mod invalid;
pub(crate) mod landform;
pub(crate) mod paint_rules;
pub(crate) mod repair;
