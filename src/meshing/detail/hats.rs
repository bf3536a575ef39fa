//! The aperiodic tiling by the hat, with random access.
//!
//! The plane is a grid of hexagons, each cut into six kites, and a hat is eight kites. Seven smaller tiles make a
//! supertile H8, and six of them an H7 (Smith, Myers, Kaplan and Goodman-Strauss, "An aperiodic monotile", 2023). One
//! huge supertile covers every terrain. A lookup goes down from it through the same number of levels wherever it is,
//! in whole numbers.
//!
//! Coordinates are axial: they count hexagons along two directions that are 60° apart.

use std::sync::LazyLock;

use glam::{DVec2, I64Vec2, dvec2, i64vec2};

/// Each is φ² times as wide as the last, so the top one is some 10¹² hexagons across.
const LEVELS: usize = 30;
const H8: usize = 0;
const H7: usize = 1;
/// The one child of a supertile that is an H7.
const H7_CHILD: usize = 3;

/// A hat's kites, each as its hexagon and the sixth of a turn at which it begins. Then those of the mirrored hat that
/// makes it an H7.
const KITES: [[(i64, i64, u8); 8]; 2] = [
    [(-1, 1, 4), (-1, 1, 5), (0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 2), (0, 1, 3), (0, 1, 4)],
    [(-2, 2, 0), (-2, 2, 5), (-1, 1, 0), (-1, 1, 1), (-1, 1, 2), (-1, 1, 3), (-1, 2, 3), (-1, 2, 4)],
];
/// The four corners of a hat by which tiles are joined, in sixths of a hexagon.
const HAT_JOINTS: [I64Vec2; 4] = [i64vec2(-4, 2), i64vec2(0, 0), i64vec2(-2, 10), i64vec2(-6, 6)];
/// Each child after the first: its sixths of a turn, and which of its joints lies on which of the last child's.
const JOINS: [(u8, usize, usize); 6] = [(1, 2, 0), (2, 2, 0), (0, 1, 1), (4, 2, 2), (5, 2, 0), (0, 2, 0)];
/// A supertile's own joints, each as a child and a joint of that.
const SUPER_JOINTS: [(usize, usize); 4] = [(1, 3), (2, 0), (4, 3), (6, 0)];

/// √3 / 2, the distance between two rows of hexagons.
const ROW: f64 = 0.866_025_403_784_438_6;

/// From a place in the plane, in which hexagons are 1 apart.
pub(crate) fn to_axial(at: DVec2) -> DVec2 {
    dvec2(at.x - at.y / (2.0 * ROW), at.y / ROW)
}

pub(crate) fn from_axial(at: DVec2) -> DVec2 {
    dvec2(at.x + at.y / 2.0, at.y * ROW)
}

fn turned(at: I64Vec2, sixths: u8) -> I64Vec2 {
    let I64Vec2 { x, y } = if sixths % 6 < 3 { at } else { -at };
    [i64vec2(x, y), i64vec2(-y, x + y), i64vec2(-x - y, x)][usize::from(sixths % 3)]
}

/// A turn in sixths, and then a move.
#[derive(Clone, Copy, Default)]
struct Placing {
    turn: u8,
    at: I64Vec2,
}

impl Placing {
    fn apply(self, at: I64Vec2) -> I64Vec2 {
        turned(at, self.turn) + self.at
    }

    fn undo(self, at: I64Vec2) -> I64Vec2 {
        turned(at - self.at, 6 - self.turn)
    }

    fn after(self, inner: Self) -> Self {
        Self { turn: (self.turn + inner.turn) % 6, at: self.apply(inner.at) }
    }
}

/// How far a hexagon is in each of twelve directions, 30° apart. A step to a neighbour changes each by at most 2.
fn extents(I64Vec2 { x, y }: I64Vec2) -> [i64; 12] {
    let half = [2 * x + y, 2 * (x + y), x + 2 * y, 2 * y, y - x, -2 * x];
    std::array::from_fn(|way| if way < 6 { half[way] } else { -half[way - 6] })
}

struct Supertiles {
    /// Of H8's children, one level down. H7 lacks the last.
    children: [Placing; 7],
    /// The greatest [`extents`] of the hexagons of H8, and of H7.
    bounds: [[i64; 12]; 2],
}

fn children_of(children: &[Placing; 7], kind: usize) -> impl Iterator<Item = (Placing, usize)> {
    let with_kind = |(index, &child)| (child, if index == H7_CHILD { H7 } else { H8 });
    children[..7 - kind].iter().enumerate().map(with_kind)
}

/// From the hats themselves up.
static SUPERTILES: LazyLock<Vec<Supertiles>> = LazyLock::new(|| {
    let widest = |a: [i64; 12], b: [i64; 12]| std::array::from_fn(|way| a[way].max(b[way]));
    let of_hats = |kind: usize| {
        KITES[..=kind].iter().flatten().map(|&(x, y, _)| extents(i64vec2(x, y))).fold([i64::MIN; 12], widest)
    };
    let mut all = vec![Supertiles { children: Default::default(), bounds: [H8, H7].map(of_hats) }];
    let mut joints = HAT_JOINTS;
    for level in 0..LEVELS {
        let mut fine = [Placing::default(); 7];
        for (last, (turn, own, theirs)) in JOINS.into_iter().enumerate() {
            fine[last + 1] = Placing { turn, at: fine[last].apply(joints[theirs]) - turned(joints[own], turn) };
        }
        joints = SUPER_JOINTS.map(|(child, joint)| fine[child].apply(joints[joint]));
        let children = fine.map(|child| Placing { at: child.at / 6, ..child });
        let placed = |(child, kind): (Placing, usize)| {
            let mut bounds = all[level].bounds[kind];
            bounds.rotate_right(2 * usize::from(child.turn));
            std::array::from_fn(|way| bounds[way] + extents(child.at)[way])
        };
        let bounds = [H8, H7].map(|kind| children_of(&children, kind).map(placed).fold([i64::MIN; 12], widest));
        all.push(Supertiles { children, bounds });
    }
    all
});

/// One of the six kites of a hexagon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Kite {
    pub hexagon: [i64; 2],
    pub sixth: u8,
}

impl Kite {
    /// `lib/hats.wgsl` does the same.
    pub(crate) fn at(axial: DVec2) -> Self {
        // The centres of three hexagons make a triangle, which has a kite at each corner.
        let DVec2 { x, y } = axial.fract_gl();
        let corners = if x + y < 1.0 {
            [(1.0 - x - y, i64vec2(0, 0), 0), (x, i64vec2(1, 0), 2), (y, i64vec2(0, 1), 4)]
        } else {
            [(x + y - 1.0, i64vec2(1, 1), 3), (1.0 - y, i64vec2(1, 0), 1), (1.0 - x, i64vec2(0, 1), 5)]
        };
        let nearest = corners.into_iter().fold(corners[0], |best, next| if next.0 > best.0 { next } else { best });
        Self { hexagon: (axial.floor().as_i64vec2() + nearest.1).to_array(), sixth: nearest.2 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hat {
    /// The hexagon that it turns about.
    pub anchor: [i64; 2],
    /// In sixths.
    pub turn: u8,
    pub is_mirrored: bool,
}

impl Hat {
    pub(crate) fn kites(self) -> [Kite; 8] {
        let placing = Placing { turn: self.turn, at: self.anchor.into() };
        KITES[usize::from(self.is_mirrored)].map(|(x, y, sixth)| Kite {
            hexagon: placing.apply(i64vec2(x, y)).to_array(),
            sixth: (sixth + self.turn) % 6,
        })
    }

    /// Bits of its own, from which it takes its turn and its offset in a picture.
    pub(crate) fn hash(self, seed: u32) -> u32 {
        let [x, y] = self.anchor;
        let words = [x, y, i64::from(self.turn), i64::from(self.is_mirrored)].map(i64::to_le_bytes);
        xxhash_rust::xxh3::xxh3_64_with_seed(words.as_flattened(), seed.into()) as u32
    }
}

impl std::fmt::Display for Hat {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{},{}/{}{}", self.anchor[0], self.anchor[1], self.turn, if self.is_mirrored { "m" } else { "" })
    }
}

/// Visits each hat that has a kite within `radius` hexagons of `centre`, and a few more. Each seed gives another part
/// of the tiling. It reaches 2³² hexagons from the origin.
pub(crate) fn visit_hats(seed: u32, centre: I64Vec2, radius: i64, visit: &mut impl FnMut(Hat)) {
    let bits = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) as i64;
    let all = &SUPERTILES[..];
    // The H7 child is in the middle of its parent.
    let middle = all[LEVELS].children[H7_CHILD].after(all[LEVELS - 1].children[H7_CHILD]).at;
    let top = Placing { turn: 0, at: i64vec2(bits >> 34, bits << 34 >> 34) - middle };
    descend(all, H8, top, top.undo(centre), radius, visit);
}

/// Goes down from the last of `levels`. `centre` is in that supertile's own frame.
fn descend(
    levels: &[Supertiles],
    kind: usize,
    placing: Placing,
    centre: I64Vec2,
    radius: i64,
    visit: &mut impl FnMut(Hat),
) {
    let [lower @ .., below, own] = levels else {
        let hat = |is_mirrored| Hat { anchor: placing.at.to_array(), turn: placing.turn, is_mirrored };
        return (0..=kind).for_each(|index| visit(hat(index == 1)));
    };
    for (child, kind) in children_of(&own.children, kind) {
        let centre = child.undo(centre);
        if extents(centre).into_iter().zip(below.bounds[kind]).all(|(own, bound)| own - 2 * radius <= bound) {
            descend(&levels[..=lower.len()], kind, placing.after(child), centre, radius, visit);
        }
    }
}

/// The hat of each kite in a rectangle of the plane.
#[derive(Default)]
pub(crate) struct HatMap {
    /// The first hexagon of the first row. Every second row begins one hexagon sooner, which keeps the rows square.
    pub first: I64Vec2,
    /// In hexagons.
    pub size: I64Vec2,
    /// Six to a hexagon, row by row, each with its hash.
    pub hats: Vec<(Hat, u32)>,
}

impl HatMap {
    /// It covers all between two corners, in a plane whose hexagons are 1 apart.
    pub(crate) fn new(seed: u32, min: DVec2, max: DVec2) -> Self {
        let [top, bottom] = [(min.y / ROW).floor(), (max.y / ROW).floor() + 1.0];
        let left = (min.x - top / 2.0).floor() - 1.0;
        let size = dvec2((max.x - top / 2.0).floor() + 2.0 - left, bottom + 1.0 - top).as_i64vec2();
        let first = dvec2(left, top).as_i64vec2();
        let mut map = Self { first, size, hats: vec![Default::default(); 6 * size.element_product() as usize] };
        let centre = first + i64vec2(size.x / 2 - size.y / 4, size.y / 2);
        visit_hats(seed, centre, (size.x / 2 + size.y / 4 + 1).max(size.y / 2), &mut |hat| {
            let hash = hat.hash(seed);
            for slot in hat.kites().map(|kite| map.slot(kite)).into_iter().flatten() {
                map.hats[slot] = (hat, hash);
            }
        });
        map
    }

    fn slot(&self, kite: Kite) -> Option<usize> {
        let I64Vec2 { x, y: row } = I64Vec2::from(kite.hexagon) - self.first;
        let column = x + (row >> 1);
        ((0..self.size.x).contains(&column) && (0..self.size.y).contains(&row))
            .then(|| 6 * (row * self.size.x + column) as usize + usize::from(kite.sixth))
    }

    /// The hexagon of an item of `hats`.
    pub(crate) fn hexagon_of(&self, slot: usize) -> I64Vec2 {
        let [column, row] = [slot as i64 / 6 % self.size.x, slot as i64 / 6 / self.size.x];
        self.first + i64vec2(column - (row >> 1), row)
    }

    /// The place must be within its rectangle.
    pub(crate) fn at(&self, axial: DVec2) -> (Hat, u32) {
        self.hats[self.slot(Kite::at(axial)).expect("the map covers the place")]
    }
}
