//! Play: walking on a clone of the level, at a fixed time step. Nothing here can change the level.

pub(crate) mod collision;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles, dvec3};

use crate::level::mannequin::{HIP_HEIGHT_M, mannequin};
use crate::level::{Fault, Level, Role};
use crate::scene::{Filter, Scene, Tag};
use crate::space::{Pose, Ray};
use crate::storage::library::AssetLibrary;
use crate::terrain::stream::resident::ResidentSet;
use crate::tools::camera::Camera;
use collision::World;

const STEP_S: f64 = 1.0 / 120.0;
const WALK_M_PER_S: f64 = 3.0;
const RUN_M_PER_S: f64 = 7.0;
const GRAVITY: f64 = 16.0;
/// Enough to rise about 1.1 m.
const JUMP_M_PER_S: f64 = 6.0;
const RADIUS_M: f64 = 0.3;
/// The highest ledge that is simply walked onto.
const STEP_UP_M: f64 = 0.35;
const EYE_HEIGHT_M: f64 = 1.65;
const BOOM_M: f64 = 4.0;
const CAMERA_CLEARANCE_M: f64 = 0.25;
/// How far below everything a fall ends.
const FALL_M: f64 = 25.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Controls {
    /// To the right and ahead of the view.
    pub heading: DVec2,
    pub run: bool,
    pub jump: bool,
}

pub(crate) struct Play {
    scene: Scene,
    world: World,
    start: DVec3,
    lowest_m: f64,
    /// A level with nothing to stand on gets an unseen floor.
    floor_m: Option<f64>,
    pub feet: DVec3,
    rising: f64,
    pub grounded: bool,
    pub respawns: u32,
    /// Only its yaw and pitch count.
    pub look: Camera,
    owed_s: f64,
    /// A tap between two steps still jumps.
    wants_jump: bool,
    facing: f64,
    /// The phase of the walk, and how wide the limbs swing.
    stride: [f64; 2],
}

impl Play {
    /// Starts at the level's first player start, or else at `fallback`.
    pub(crate) fn new(scene: Scene, fallback: Pose) -> Self {
        let start = scene.tagged(Tag::PlayerStart).next().map_or(fallback, |instance| instance.pose);
        Self::starting_at(scene, start)
    }

    pub(crate) fn starting_at(scene: Scene, start: Pose) -> Self {
        let bottom = lowest_footing(&scene);
        let look = Camera { pitch: -0.2, ..Camera::looking(DVec3::ZERO, start.rotation * DVec3::NEG_Z) };
        let mut play = Self {
            world: World::new(scene.clone()),
            scene,
            start: start.position,
            lowest_m: bottom.unwrap_or(f64::MAX).min(start.position.y) - FALL_M,
            floor_m: bottom.is_none().then_some(start.position.y),
            feet: start.position,
            rising: 0.0,
            grounded: false,
            respawns: 0,
            look,
            owed_s: 0.0,
            wants_jump: false,
            facing: look.yaw,
            stride: [0.0; 2],
        };
        play.world.gather(play.feet);
        // Ground that was sculpted over the start lifts it.
        if play.support(play.feet, play.feet).is_none() {
            play.start.y =
                play.world.ground(play.feet + DVec3::Y * 1e7, play.feet).map_or(play.start.y, |ground| ground.height);
            play.feet = play.start;
        }
        play
    }

    pub(crate) fn advance(&mut self, seconds: f64, controls: Controls) {
        self.owed_s += seconds;
        self.wants_jump |= controls.jump;
        while self.owed_s >= STEP_S - 1e-9 {
            self.owed_s -= STEP_S;
            self.step(controls);
        }
    }

    /// Whether nothing will change until a control does.
    pub(crate) fn is_still(&self) -> bool {
        self.grounded && self.stride[1] == 0.0 && !self.wants_jump
    }

    /// The height that holds feet up at `to`.
    fn support(&self, from: DVec3, to: DVec3) -> Option<f64> {
        let ground = self.world.ground(from, to).map(|ground| ground.height);
        ground
            .into_iter()
            .chain(self.world.prop_top(to.with_y(from.y + STEP_UP_M)))
            .chain(self.floor_m)
            .reduce(f64::max)
    }

    /// The way down, for feet on a cliff. It gives no hold: the player slides, and cannot jump.
    fn slipping(&self, feet: DVec3) -> Option<DVec2> {
        let ground = self.world.ground(feet, feet)?;
        (ground.cliff && feet.y - ground.height < 0.05 && ground.gradient.length() > 0.7)
            .then(|| -ground.gradient.normalize())
    }

    fn step(&mut self, controls: Controls) {
        self.world.gather(self.feet);
        let speed = if controls.run { RUN_M_PER_S } else { WALK_M_PER_S };
        let heading = controls.heading.clamp_length_max(1.0);
        let mut velocity = DQuat::from_rotation_y(self.look.yaw) * dvec3(heading.x, 0.0, -heading.y) * speed;
        if heading != DVec2::ZERO {
            self.facing = (-velocity.x).atan2(-velocity.z);
        }
        let from = self.feet;
        if let Some(downhill) = self.slipping(from) {
            let downhill = dvec3(downhill.x, 0.0, downhill.y);
            velocity += downhill * (WALK_M_PER_S - velocity.dot(downhill).min(0.0));
        }
        if std::mem::take(&mut self.wants_jump) | controls.jump && self.grounded {
            self.rising = JUMP_M_PER_S;
            self.grounded = false;
        }

        let cleared = self.clear_of_props(from + velocity * STEP_S);
        let mut to = self.off_cliffs(from, cleared);
        self.rising -= GRAVITY * STEP_S;
        to.y += self.rising * STEP_S;
        // Walking downhill keeps to the ground, rather than hopping off it.
        let reach = if self.grounded { STEP_UP_M } else { 0.0 };
        let support = self.support(from, to).filter(|height| to.y <= height + reach);
        if let Some(height) = support {
            to.y = height;
            self.rising = self.rising.max(0.0);
        }
        self.grounded = support.is_some() && self.slipping(to).is_none() && self.rising == 0.0;

        let moved = from.xz().distance(to.xz());
        let swing = if self.grounded { (moved / STEP_S / RUN_M_PER_S).sqrt() } else { 0.5 };
        self.stride = [self.stride[0] + moved * 2.6, self.stride[1] + (swing - self.stride[1]).clamp(-0.05, 0.05)];
        self.feet = to;
        if to.y < self.lowest_m {
            self.feet = self.start;
            self.rising = 0.0;
            self.respawns += 1;
        }
    }

    /// The body is a stack of balls that starts above the height of a step.
    fn clear_of_props(&mut self, mut feet: DVec3) -> DVec3 {
        // A corner takes several pushes.
        for _ in 0..3 {
            let before = feet;
            for height in [STEP_UP_M + RADIUS_M, 1.05, 1.5] {
                let push = self.world.push_out(feet + DVec3::Y * height, RADIUS_M).unwrap_or_default();
                feet += push.with_y(0.0).normalize_or_zero() * push.length();
                if push.normalize_or_zero().y < -0.7 {
                    self.rising = self.rising.min(0.0);
                }
            }
            if feet == before {
                break;
            }
        }
        feet
    }

    /// A move that would climb a cliff goes along it instead, if it can.
    fn off_cliffs(&self, from: DVec3, to: DVec3) -> DVec3 {
        let climbs = |to| self.world.ground(from, to).filter(|ground| ground.cliff && ground.height > from.y + 1e-9);
        let Some(cliff) = climbs(to) else { return to };
        let uphill = dvec3(cliff.gradient.x, 0.0, cliff.gradient.y).normalize_or_zero();
        let along = from + (to - from).reject_from_normalized(uphill) - uphill * 1e-3;
        if climbs(along).is_none() { along } else { from }
    }

    /// Where the figure is drawn. The feet are on the bilinear ground, which the triangles of a coarse one are far from.
    pub(crate) fn drawn_feet(&self) -> DVec3 {
        let ground = self.world.ground(self.feet, self.feet).map(|ground| ground.height);
        let is_on_ground = |&ground: &f64| self.support(self.feet, self.feet) == Some(ground);
        let drawn = ground
            .filter(is_on_ground)
            .and_then(|ground| Some(self.scene.level().ground_under(self.feet.with_y(ground))?.y - ground));
        self.feet + DVec3::Y * drawn.unwrap_or(0.0)
    }

    pub(crate) fn camera(&self, third_person: bool) -> Camera {
        let head = self.drawn_feet() + DVec3::Y * EYE_HEIGHT_M;
        let back = Ray { from: head, direction: -self.look.forward() };
        let blocked =
            self.scene.ray(back, Filter::ALL).map_or(BOOM_M, |hit| (hit.distance - CAMERA_CLEARANCE_M).max(0.0));
        let mut eye = back.at(if third_person { blocked.min(BOOM_M) } else { 0.0 });
        // The ground behind the figure may be higher.
        let above = Ray { from: eye.with_y(eye.y.max(head.y) + 3.0), direction: DVec3::NEG_Y };
        let is_in_cave = self
            .world
            .ground(head + DVec3::Y * 1e7, head)
            .is_some_and(|ground| ground.height > self.feet.y + EYE_HEIGHT_M);
        if let Some(ground) = self.scene.level().ray_on_ground(above).filter(|_| !is_in_cave) {
            eye.y = eye.y.max(ground.point.y + CAMERA_CLEARANCE_M);
        }
        Camera { eye, ..self.look }
    }

    /// A scene, with a mannequin in mid-stride for the player.
    pub(crate) fn scene_with_player(&self, scene: &Scene, assets: &AssetLibrary) -> Result<Scene, Fault> {
        let mut figure = Level::new("Player")?;
        let root = figure.adopt(mannequin("Player")?)?[0];
        let [phase, swing] = self.stride;
        for (side, phase) in [("L", phase), ("R", phase + std::f64::consts::PI)] {
            let ahead = phase.sin() * swing;
            let lift = phase.cos().max(0.0) * swing;
            for (joint, values) in [
                ("Hip", [0.0, 0.75 * ahead]),
                ("Knee", [1.3 * lift, 0.0]),
                ("Shoulder", [0.0, -0.7 * ahead]),
                ("Elbow", [swing, 0.0]),
            ] {
                let part = figure.find(&format!("{joint}.{side}"))?;
                figure.put(part.posed(part.needs_joint()?.pose(&values))?)?;
            }
        }
        let pose = Pose {
            position: self.drawn_feet() + DVec3::Y * HIP_HEIGHT_M,
            rotation: DQuat::from_rotation_y(self.facing),
        };
        figure.place(&figure.find(&root.to_string())?.clone(), pose)?;
        let figure = Scene::new(&figure, assets);
        Ok(scene.with_extras(figure.instances().filter(|instance| instance.body.is_some()).cloned().collect()))
    }
}

/// The lowest height at which anything could hold the player up. It reads no area from the disk.
fn lowest_footing(scene: &Scene) -> Option<f64> {
    let level = scene.level().with_resident_sets(|_, terrain| ResidentSet::within(terrain.limits).into());
    let terrains = level.terrains().keys().filter_map(|&id| level.terrain_bounds(id));
    let props = scene.instances().filter(|instance| instance.entity.role == Role::Prop).map(|prop| prop.bounds());
    terrains.chain(props).map(|bounds| bounds.min.y).reduce(f64::min)
}
