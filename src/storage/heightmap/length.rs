//! Units of length, as elevation files name them.

pub(super) const FOOT_M: f64 = 0.3048;
pub(super) const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;

/// The metres in a unit of length, by its name.
pub(super) fn metres_in(name: &str) -> Option<f64> {
    let name = name.trim().to_lowercase();
    let is_feet = name.contains("foot") || name.contains("feet") || name.starts_with("ft") || name.ends_with("ft");
    if is_feet {
        return Some(if name.contains("us") || name == "sft" { SURVEY_FOOT_M } else { FOOT_M });
    }
    let prefix = ["metres", "meters", "metre", "meter", "m"].into_iter().find_map(|metre| name.strip_suffix(metre))?;
    match prefix {
        "" => Some(1.0),
        "k" | "kilo" => Some(1000.0),
        "d" | "deci" => Some(0.1),
        "c" | "centi" => Some(0.01),
        "m" | "milli" => Some(0.001),
        _ => None,
    }
}
