//! Finds the features that an edit may concern, and takes them through the steps.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, Vec3Swizzles};

use super::junctions::{FADE_M, Junctions};
use super::nearby::{Course, overlap};
use super::rivers::contact_gap_m;
use super::{bridges, crossings, lakes, rivers, rows};
use crate::grid::SampleRect;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Basin, Feature, FeatureKind, FeatureParams, Fit, changed_features};

/// What is fitted anew.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refit {
    All,
    /// For an edit that promises to leave the roads and the rivers as they are.
    Lakes,
}

struct Work<'a> {
    terrain: &'a Terrain,
    /// The stack, with the new fits so far.
    features: Vec<Feature>,
    /// The indices of those of the network that are on.
    members: Vec<usize>,
    /// Those that must be fitted whatever their neighbours do.
    dirty: BTreeSet<usize>,
    /// The old and the new version of each that has changed.
    moved: Vec<Course>,
}

impl Terrain {
    /// The features whose fit is out of date after the change from `before`, each with its index and its new fit.
    pub(crate) fn new_fits(&self, before: &Self, refit: Refit) -> Vec<(usize, Feature)> {
        let features = self.features();
        let is_member = |it: &Feature| it.enabled && it.kind.is_in_network();
        let members = Vec::from_iter((0..features.len()).filter(|&index| is_member(&features[index])));
        if members.iter().all(|&index| features[index].fit.is_none()) {
            return Vec::new();
        }
        let [added, removed] = changed_features(before.features(), features);
        // A new name or a lock changes nothing, and nor does what an older release made, until it is edited.
        let works_anew = |it: &Feature, others: &[&Feature]| {
            is_member(it) && !others.iter().any(|other| other.enabled && other.works_like(it))
        };
        let come = Vec::from_iter(added.iter().filter(|it| it.fit.is_some() && works_anew(it, &removed)));
        let is_still_older =
            |old: &Feature| added.iter().any(|new| new.id == old.id && new.enabled && new.fit.is_none());
        let gone = removed.iter().filter(|it| works_anew(it, &added) && !is_still_older(it));
        let moved = Vec::from_iter(come.iter().copied().chain(gone).map(|&it| Course::new(it.clone())));

        let ground = self.land_changes_since(before);
        let all_ground = ground.iter().copied().reduce(SampleRect::union);
        let is_dirty = |&index: &usize| {
            let feature = &features[index];
            feature.is_fit_stale
                || come.iter().any(|new| std::ptr::eq(**new, feature))
                || feature.fit.is_some() && all_ground.is_some_and(|all| self.lies_on(feature, all, &ground))
        };
        let dirty = BTreeSet::from_iter(members.iter().copied().filter(is_dirty));
        if dirty.is_empty() && moved.is_empty() {
            return Vec::new();
        }

        let mut work = Work { terrain: self, features: features.to_vec(), members, dirty, moved };
        work.fit_lakes();
        if refit == Refit::All {
            work.fit_rivers();
            work.fit_roads();
            work.fit_rows();
        }
        work.features.into_iter().enumerate().filter(|(index, new)| *new != features[*index]).collect()
    }

    /// Rectangles around the land that may differ. A road's bed can hide a change of the base.
    fn land_changes_since(&self, before: &Self) -> Vec<SampleRect> {
        if !self.layout.same_grid(&before.layout) || self.surface.water_level != before.surface.water_level {
            return vec![self.layout.rect()];
        }
        let mut rects = self.heights.changes_since(&before.heights, self);
        if let Some((new, old)) = self.stack.as_ref().zip(before.stack.as_ref()) {
            rects.extend(new.layers.base.changes_since(&old.layers.base, self));
        }
        rects.extend(self.areas_added_or_removed_since(before).into_iter().map(|key| key.cells().corners()));
        rects
    }

    /// Whether a feature's fit follows from any of `rects`, all of which are within `all`.
    fn lies_on(&self, feature: &Feature, all: SampleRect, rects: &[SampleRect]) -> bool {
        let meets = |own: SampleRect| own.grown(1).meets(all) && rects.iter().any(|rect| own.grown(1).meets(*rect));
        match feature.basin() {
            Some(Basin { searched: [min, max], .. }) => meets(self.layout.samples_between(*min, *max)),
            None if feature.kind == FeatureKind::Row => false,
            None => feature.may_reach(&self.layout, all) && feature.footprint(&self.layout).any(meets),
        }
    }
}

impl Work<'_> {
    fn of_kind(&self, kind: FeatureKind) -> impl Iterator<Item = usize> {
        self.members.iter().copied().filter(move |&index| self.features[index].kind == kind)
    }

    /// The members of a kind whose bounds come within `margin_m` of some others.
    fn within(&self, kind: FeatureKind, bounds: [DVec2; 2], margin_m: f64) -> impl Iterator<Item = usize> {
        self.of_kind(kind).filter(move |&index| overlap(self.features[index].bounds(), bounds, margin_m))
    }

    /// The members of a kind whose blend may come within `margin_m` of another's.
    fn near(&self, kind: FeatureKind, other: &Course, margin_m: f64) -> Vec<usize> {
        let is_near = |&index: &usize| {
            let own = &self.features[index];
            other.feature.kind == FeatureKind::Lake
                || Course::new(own.clone()).is_near(other, own.reach_m() + other.feature.reach_m() + margin_m)
        };
        self.within(kind, other.feature.bounds(), margin_m).filter(is_near).collect()
    }

    /// Those of a kind that are dirty, or near something of these other kinds that has changed.
    fn concerned(&self, kind: FeatureKind, by: &[FeatureKind], margin_m: f64) -> BTreeSet<usize> {
        let moved = self.moved.iter().filter(|it| by.contains(&it.feature.kind));
        let dirty = self.dirty.iter().copied().filter(|&index| self.features[index].kind == kind);
        dirty.chain(moved.flat_map(|it| self.near(kind, it, margin_m))).collect()
    }

    /// Returns whether that changes it.
    fn set(&mut self, index: usize, fit: Fit) -> bool {
        let new = self.features[index].with_fit(fit);
        let old = std::mem::replace(&mut self.features[index], new.clone());
        let differs = new != old;
        if differs {
            self.moved.extend([old, new].map(Course::new));
        }
        differs
    }

    fn basins(&self, bounds: [DVec2; 2]) -> Vec<&Basin> {
        let near = self.within(FeatureKind::Lake, bounds, self.terrain.layout.spacing_m);
        near.filter_map(|index| self.features[index].basin()).collect()
    }

    fn fit_lakes(&mut self) {
        for index in self.concerned(FeatureKind::Lake, &[], 0.0) {
            let lake = self.features[index].clone();
            let Some((_, level)) = lake.params.elevation() else { continue };
            let basin = lakes::basin(self.terrain, lake.points[0].xz(), level);
            let has_risen = |new: &&Basin| lake.basin().is_none_or(|old| old.surface != new.surface);
            match basin.as_ref().filter(has_risen) {
                Some(basin) if basin.area_m2() == 0.0 => self.terrain.warn(format!(
                    "lake {:?} holds no water: sculpt a hollow at its point, or raise its level",
                    lake.id
                )),
                Some(Basin { surface, spill: Some(spill), .. }) if *surface < level - 1e-3 => {
                    self.terrain.warn(format!(
                        "lake {:?} would spill at {:.0}, {:.0}, so it stands at {surface:.2} m and not at {level} m",
                        lake.id, spill.x, spill.z
                    ))
                }
                _ => {}
            }
            self.set(index, Fit { basin, ..Fit::default() });
        }
    }

    fn fit_rivers(&mut self) {
        let mut found = self.concerned(FeatureKind::River, &[FeatureKind::River, FeatureKind::Lake], 0.0);
        let mut waiting = Vec::from_iter(found.iter().copied());
        while let Some(index) = waiting.pop() {
            let near = self.near(FeatureKind::River, &Course::new(self.features[index].clone()), 3.0);
            waiting.extend(near.into_iter().filter(|&other| found.insert(other)));
        }
        let system = Vec::from_iter(found.iter().map(|&index| (index, self.features[index].clone())));
        if !system.is_empty() {
            let fits = rivers::fits(self.terrain, &system, &self.basins([DVec2::NEG_INFINITY, DVec2::INFINITY]));
            found.into_iter().zip(fits).for_each(|(index, fit)| _ = self.set(index, fit));
        }
    }

    fn fit_roads(&mut self) {
        use FeatureKind::{Lake, River, Road};
        let gap_m = contact_gap_m(self.terrain);
        let own_fit = |it: &Feature| it.fit.clone().unwrap_or_default();
        // A road of an older release takes the new rules only when an edit reaches it.
        let mut roads = self.concerned(Road, &[River, Lake, Road], crossings::BESIDE_M);
        for &index in &roads {
            let road = &self.features[index];
            let rivers = self.within(River, road.bounds(), crossings::BESIDE_M);
            let rivers = Vec::from_iter(rivers.map(|river| Course::new(self.features[river].clone())));
            let Fit { heights, wet, raised, .. } =
                crossings::fit(self.terrain, index, road, &Vec::from_iter(&rivers), &self.basins(road.bounds()));
            self.set(index, Fit { heights, wet, raised, ..own_fit(road) });
        }

        let has_fit = |work: &Self, index: &usize| work.features[*index].fit.is_some();
        roads.extend(self.concerned(Road, &[Road], FADE_M + gap_m).into_iter().filter(|it| has_fit(self, it)));
        let mut junctions = Junctions::new(self.terrain, &self.features, &self.members);
        for (index, [lifts, banks]) in Vec::from_iter(roads.iter().map(|&index| (index, junctions.easing(index)))) {
            self.set(index, Fit { lifts, banks, ..own_fit(&self.features[index]) });
        }

        roads.extend(self.concerned(Road, &[Road], gap_m).into_iter().filter(|it| has_fit(self, it)));
        let mut courses = BTreeMap::new();
        for index in roads {
            let near = Vec::from_iter(self.within(Road, self.features[index].bounds(), gap_m));
            for &other in &near {
                courses.entry(other).or_insert_with(|| Course::new(self.features[other].clone()));
            }
            let near = Vec::from_iter(near.iter().map(|other| &courses[other]));
            let open = bridges::spans(self.terrain, index, &courses[&index], &near);
            self.set(index, Fit { open, ..own_fit(&self.features[index]) });
        }
    }

    fn fit_rows(&mut self) {
        for index in Vec::from_iter(self.of_kind(FeatureKind::Row)) {
            let FeatureParams::Row(row) = &self.features[index].params else { continue };
            let is_its_road = |it: &Feature| it.kind == FeatureKind::Road && Some(&it.id) == row.road.as_ref();
            if self.dirty.contains(&index) || self.moved.iter().any(|it| is_its_road(&it.feature)) {
                let road = self.features.iter().find(|it| is_its_road(it));
                let line = road.map(|road| rows::line_beside(row, road)).unwrap_or_default();
                self.set(index, Fit { line, ..Fit::default() });
            }
        }
    }
}
