//! The names and looks of the paint classes.

use serde::{Deserialize, Serialize};

/// The procedural detail that a class is drawn with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Finish {
    Plain,
    Grass,
    Dirt,
    Rock,
    Sand,
    Snow,
    Road,
}

/// The class that a cliff's faces are drawn as.
pub(crate) const ROCK: u8 = 2;

/// The names, linear colours and finishes of the first classes. Class 0 draws in the terrain's own base colour.
const USUAL: [(&str, [f32; 3], Finish); 8] = [
    ("grass", [0.42, 0.48, 0.3], Finish::Grass),
    ("dirt", [0.2, 0.145, 0.085], Finish::Dirt),
    ("rock", [0.25, 0.228, 0.195], Finish::Rock),
    ("sand", [0.6, 0.5, 0.33], Finish::Sand),
    ("snow", [0.88, 0.9, 0.94], Finish::Snow),
    ("road", [0.085, 0.082, 0.08], Finish::Road),
    ("forest", [0.135, 0.165, 0.1], Finish::Grass),
    ("clay", [0.36, 0.15, 0.08], Finish::Dirt),
];

/// What a level says about one class. What it leaves out is as usual.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub(crate) struct Class {
    pub class: u8,
    pub name: Option<String>,
    pub color: Option<[f32; 3]>,
    pub finish: Option<Finish>,
    /// A picture of the project, by name.
    pub texture: Option<String>,
    /// The metres that one repeat of the texture covers.
    pub texture_size: Option<f32>,
    pub cliff_step: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub(crate) struct Palette(pub Vec<Class>);

impl Palette {
    pub(crate) fn entry(&self, class: u8) -> Option<&Class> {
        self.0.iter().find(|entry| entry.class == class)
    }

    /// The usual classes, and any other that the level describes.
    pub(crate) fn listed(&self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(|&class| usize::from(class) < USUAL.len() || self.entry(class).is_some())
    }

    /// A class's name, which is empty if it has none.
    pub(crate) fn name(&self, class: u8) -> &str {
        let usual = USUAL.get(usize::from(class)).map_or("", |usual| usual.0);
        self.entry(class).and_then(|entry| entry.name.as_deref()).unwrap_or(usual)
    }

    /// A class as people read it: "2 rock", or just the number if it has no name.
    pub(crate) fn label(&self, class: u8) -> String {
        format!("{class} {}", self.name(class)).trim_end().to_owned()
    }

    pub(crate) fn finish(&self, class: u8) -> Finish {
        let usual = USUAL.get(usize::from(class)).map_or(Finish::Plain, |usual| usual.2);
        self.entry(class).and_then(|entry| entry.finish).unwrap_or(usual)
    }

    /// A class with a texture is drawn with that in place of its colour and finish. Gives its size in metres too.
    pub(crate) fn texture(&self, class: u8) -> Option<(&str, f32)> {
        let entry = self.entry(class)?;
        Some((entry.texture.as_deref()?, entry.texture_size.unwrap_or(4.0)))
    }

    /// The colour of every class, in order.
    pub(crate) fn colours(&self, base_colour: [f32; 3]) -> Vec<[f32; 3]> {
        (0..=u8::MAX).map(|class| self.colour(class, base_colour)).collect()
    }

    pub(crate) fn colour(&self, class: u8, base_colour: [f32; 3]) -> [f32; 3] {
        match (self.entry(class).and_then(|entry| entry.color), USUAL.get(usize::from(class))) {
            _ if class == 0 => base_colour,
            (Some(colour), _) | (None, Some(&(_, colour, _))) => colour,
            (None, None) => {
                // Golden-ratio steps keep neighbouring numbers far apart in hue.
                let hue = f32::from(class) * 0.618_034;
                let brightness = [0.75, 0.5, 0.3][usize::from(class % 3)];
                let channel =
                    |shift: f32| (((hue + shift).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.08, 1.0) * brightness;
                [channel(0.0), channel(2.0 / 3.0), channel(1.0 / 3.0)]
            }
        }
    }
}
