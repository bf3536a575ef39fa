//! Reads the values of flags. clap shows an error as it is given here.

use glam::{DVec2, DVec3, UVec2};

fn numbers<const N: usize>(text: &str, separators: &[char], example: &str) -> Result<[f64; N], String> {
    let number = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.abs() <= 1e13);
    let numbers: Option<Vec<_>> = text.split(separators).map(number).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("write it like {example}"))
}

const TIMES: &[char] = &['x', 'X', '×'];

pub(super) fn ground_size(text: &str) -> Result<DVec2, String> {
    let square = numbers(text, TIMES, "").map(|[side]| DVec2::splat(side));
    square.or_else(|_| numbers(text, TIMES, "512 or 512x256").map(DVec2::from))
}

pub(super) fn picture_size(text: &str) -> Result<UVec2, String> {
    let size = DVec2::from(numbers(text, TIMES, "1280x720")?);
    let fits = size == size.round() && size.min_element() >= 1.0 && size.max_element() <= 8192.0;
    if fits && size.element_product() <= 34e6 {
        Ok(size.as_uvec2())
    } else {
        Err("each side is a whole number from 1 to 8192, with at most 34 million pixels in all".into())
    }
}

pub(super) fn point(text: &str) -> Result<DVec3, String> {
    numbers(text, &[','], "-20,50,-20").map(DVec3::from)
}

pub(super) fn whole_size(text: &str) -> Result<glam::IVec2, String> {
    let size = DVec2::from(numbers(text, TIMES, "513x257")?);
    let fits = size == size.round() && size.min_element() >= 2.0 && size.max_element() <= 1e6;
    if fits { Ok(size.as_ivec2()) } else { Err("each side is a whole number from 2 to 1,000,000".into()) }
}

pub(super) fn place(text: &str) -> Result<DVec2, String> {
    numbers(text, &[','], "10,-4.5").map(DVec2::from)
}
