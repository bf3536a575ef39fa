//! A difference, as people read it.

use super::{Change, Difference, FieldChange, Place, Samples, TerrainDifference};
use crate::level::{Json, Node};

/// How many places and entities are listed. The rest are only counted.
const MAX_PLACES: usize = 5;
const MAX_ENTITIES: usize = 200;

fn counted(count: usize, what: &str) -> String {
    format!("{count} {what}{}", if count == 1 { "" } else { "s" })
}

/// `None` for what is too intricate for a line.
fn value_in_words(value: &Json) -> Option<String> {
    let number = |item: &Json| item.number().map(|number| ((number * 1e4).round() / 1e4 + 0.0).to_string());
    match value {
        Node::Null => Some("nothing".into()),
        Node::List(items) if items.len() <= 4 => {
            Some(format!("[{}]", items.iter().map(number).collect::<Option<Vec<_>>>()?.join(", ")))
        }
        Node::List(_) | Node::Object(_) => None,
        _ => number(value).or_else(|| Some(value.brief())),
    }
}

fn fields_in_words(fields: &[FieldChange]) -> String {
    let words = |FieldChange { path, values }: &FieldChange| match values.each_ref().map(value_in_words) {
        [Some(old), Some(new)] if old != new => format!("{path} from {old} to {new}"),
        _ => path.clone(),
    };
    fields.iter().map(words).collect::<Vec<_>>().join("; ")
}

impl Samples {
    fn places_in_words(&self) -> impl Iterator<Item = String> {
        let words = |Place { min, max, samples }: &Place| {
            format!(
                "    {} from [{}, {}] to [{}, {}]",
                counted(*samples, "sample"),
                min.x as f32,
                min.y as f32,
                max.x as f32,
                max.y as f32
            )
        };
        let more = self.places.len().checked_sub(MAX_PLACES).filter(|&more| more > 0);
        self.places
            .iter()
            .take(MAX_PLACES)
            .map(words)
            .chain(more.map(|more| format!("    and {}", counted(more, "smaller place"))))
    }
}

impl TerrainDifference {
    fn lines(&self, with_places: bool) -> Vec<String> {
        let Self { heights, paint, holes, features, scatter, areas, .. } = self;
        let mut lines = vec![format!("terrain {:?}", self.name)];
        if heights.changed.samples > 0 {
            lines.push(format!(
                "  heights: {}; {:.1} m³ cut, up to {:.2} m deep; {:.1} m³ filled, up to {:.2} m high",
                counted(heights.changed.samples, "sample"),
                heights.cut_m3,
                heights.deepest_cut_m,
                heights.filled_m3,
                heights.highest_fill_m
            ));
            if with_places {
                lines.extend(heights.changed.places_in_words());
            }
        }
        for (name, changed, unit) in [("paint", paint, "sample"), ("holes", holes, "cell")] {
            if changed.samples > 0 {
                lines.push(format!("  {name}: {}", counted(changed.samples, unit)));
                if with_places {
                    lines.extend(changed.places_in_words());
                }
            }
        }
        for (verb, ids) in
            [("added", &features.listed.added), ("removed", &features.listed.removed), ("changed", &features.changed)]
        {
            lines.extend(ids.iter().map(|id| format!("  feature {id:?} {verb}")));
        }
        if features.reordered {
            lines.push("  features reordered".into());
        }
        if scatter.added + scatter.removed > 0 {
            lines.push(format!("  scatter: {} added, {} removed", counted(scatter.added, "instance"), scatter.removed));
        }
        for (verb, keys) in [("added", &areas.added), ("removed", &areas.removed)] {
            lines.extend(keys.iter().map(|key| format!("  area {key:?} {verb}")));
        }
        if self.layers {
            lines.push(
                "  the finished ground is the same, and the layers beneath it, or the clearings in its biomes, differ"
                    .into(),
            );
        }
        lines
    }
}

impl Difference {
    pub(crate) fn lines(&self) -> Vec<String> {
        self.in_words(true)
    }

    /// The lines without the places, for showing beside a picture.
    pub(crate) fn brief_lines(&self) -> Vec<String> {
        self.in_words(false)
    }

    fn in_words(&self, with_places: bool) -> Vec<String> {
        let mut lines: Vec<_> = self.terrains.iter().flat_map(|ground| ground.lines(with_places)).collect();
        for thing in self.entities.iter().take(MAX_ENTITIES) {
            let name = &thing.name;
            let [x, y, z] = thing.position.to_array();
            lines.push(match thing.change {
                Change::Added => format!("entity {name:?} added at [{x:.1}, {y:.1}, {z:.1}]"),
                Change::Removed => format!("entity {name:?} removed from [{x:.1}, {y:.1}, {z:.1}]"),
                Change::Changed => format!("entity {name:?} changed: {}", fields_in_words(&thing.fields)),
                Change::Regridded => {
                    format!("terrain {name:?} has another size or spacing, so its samples are not compared")
                }
            });
        }
        let more = self.entities.len().saturating_sub(MAX_ENTITIES);
        if more > 0 {
            lines.push(format!("and {more} more entities"));
        }
        if !self.settings.is_empty() {
            lines.push(format!("the level's settings changed: {}", fields_in_words(&self.settings)));
        }
        if self.identical {
            lines.push("no difference".into());
        }
        lines
    }
}
