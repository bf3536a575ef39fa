//! The names and colours of the paint classes.

/// Linear colours. Class 0 draws in the terrain's own base colour.
const NAMED: [(&str, [f32; 3]); 8] = [
    ("grass", [0.42, 0.48, 0.3]),
    ("dirt", [0.3, 0.16, 0.07]),
    ("rock", [0.22, 0.23, 0.26]),
    ("sand", [0.85, 0.66, 0.3]),
    ("snow", [0.92, 0.95, 1.0]),
    ("road", [0.045, 0.045, 0.05]),
    ("forest", [0.04, 0.2, 0.05]),
    ("clay", [0.62, 0.14, 0.06]),
];

pub(crate) const NAMED_CLASSES: u8 = NAMED.len() as u8;

/// For people: "2 rock", or just the number where the class has no name.
pub(crate) fn label(class: u8) -> String {
    NAMED.get(usize::from(class)).map_or_else(|| class.to_string(), |(name, _)| format!("{class} {name}"))
}

pub(crate) fn colour(class: u8, base_colour: [f32; 3]) -> [f32; 3] {
    match NAMED.get(usize::from(class)) {
        _ if class == 0 => base_colour,
        Some((_, colour)) => *colour,
        None => {
            // Golden-ratio steps keep neighbouring numbers far apart in hue.
            let hue = f32::from(class) * 0.618_034;
            let brightness = [0.75, 0.5, 0.3][usize::from(class % 3)];
            let channel = |shift: f32| (((hue + shift).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.08, 1.0) * brightness;
            [channel(0.0), channel(2.0 / 3.0), channel(1.0 / 3.0)]
        }
    }
}
