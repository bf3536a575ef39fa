//! A row: a model that is repeated or bent along a line, or beside a road. It shapes no ground.

use serde::{Deserialize, Serialize};

use crate::terrain::stack::features::centreline::Laying;
use crate::terrain::stack::features::kind::{Kind, KindInfo, Outline};
use crate::terrain::stack::features::settings::{Degrees, Length, Setting, SettingValue, Side};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Row {
    pub model: String,
    /// Without one it is the model's own length, if that is bent.
    pub spacing: Option<Length>,
    /// Without a choice, only the built-in fence and wall are bent.
    bend: Option<bool>,
    /// Of a model that is not bent, from facing the way that the row runs.
    pub rotation: Degrees,
    /// A model for its ends and corners.
    pub post: Option<String>,
    closed: bool,
    /// The id of the road that it runs beside, in place of through its own points.
    pub road: Option<String>,
    pub side: Side,
    /// From that road's edge.
    pub offset: Length,
}

impl Default for Row {
    fn default() -> Self {
        Self { model: "fence".into(), ..Self::USUAL }
    }
}

impl Row {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Row",
        tool: "Row",
        hint: "Click along its way, for a fence, a wall, a hedge or lamps.",
        outline: Outline::Line,
    };
    /// Its model is left to `Default`.
    pub(super) const USUAL: Self = Self {
        model: String::new(),
        spacing: None,
        bend: None,
        rotation: Degrees(0.0),
        post: None,
        closed: false,
        road: None,
        side: Side::Right,
        offset: Length(1.0),
    };

    pub(crate) fn bends(&self) -> bool {
        self.bend.unwrap_or(matches!(self.model.as_str(), "fence" | "wall"))
    }
}

impl Kind for Row {
    fn settings(&self) -> Vec<Setting> {
        let is_beside = self.road.is_some();
        vec![
            Setting::new("model", "Model", "What stands along it.", SettingValue::Model(Some(self.model.clone()))),
            Setting::new(
                "bend",
                "Bend",
                "Stretches each model to the next, over the ground. Off stands them apart.",
                self.bends(),
            ),
            Setting::new("spacing", "Spacing", "From one model to the next.", self.spacing),
            Setting::new("rotation", "Turn", "Of each model.", self.rotation).shown_if(!self.bends()),
            Setting::new(
                "post",
                "Posts",
                "What stands at its ends and corners.",
                SettingValue::Model(self.post.clone()),
            ),
            Setting::closed(self.closed).shown_if(!is_beside),
            Setting::new("road", "Beside", "A road that it follows.", SettingValue::Road(self.road.clone())),
            Setting::new("side", "Side", "As seen from the road's first point.", self.side).shown_if(is_beside),
            Setting::new("offset", "Offset", "From the road's edge.", self.offset)
                .slider(0.0..=1e3)
                .shown_if(is_beside),
        ]
    }

    fn reach_m(&self) -> f64 {
        self.width_m() / 2.0
    }

    fn width_m(&self) -> f64 {
        1.0
    }

    fn laying(&self) -> Laying {
        Laying { step_m: 2.0, is_closed: self.closed && self.road.is_none(), sharpest_turn: 50_f64.to_radians() }
    }

    fn fit_to_ground(&mut self, _mean_height: &dyn Fn() -> f64) {
        *self = Self::default();
    }
}
