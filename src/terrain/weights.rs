//! Soft paint: up to four classes at a sample, each with its share.
//!
//! A terrain's `paint` holds each sample's heaviest class. Its `weights` hold the other three as a [`PartialPaint`]
//! over that class, and so are zero wherever the paint is hard.

use std::sync::LazyLock;

use crate::grid::TileMap;

/// The weight of all of a sample's classes together. It is 16 x 255, so that the shares of an 8-bit mask are exact.
pub(crate) const WHOLE: u32 = 4080;
/// The bits of one entry, which is a class in its low byte under a weight. So entries sort by weight, and 0 is none.
const ENTRY_BITS: u32 = 20;

/// All maps without weights share one blank tile, so that hard paint takes no memory for them.
pub(crate) fn no_weights() -> TileMap<u64> {
    static NONE: LazyLock<TileMap<u64>> = LazyLock::new(|| TileMap::filled(0));
    NONE.clone()
}

#[inline(always)]
fn entry(class: u32, weight: u32) -> u32 {
    if weight == 0 { 0 } else { weight << 8 | class }
}

#[inline(always)]
fn class_of(entry: u32) -> u32 {
    entry & 255
}

#[inline(always)]
fn weight_of(entry: u32) -> u32 {
    entry >> 8
}

/// Three entries from the lowest bit of a u64 on, as its low half and its high.
#[inline(always)]
fn packed([a, b, c]: [u32; 3]) -> [u32; 2] {
    [a | b << ENTRY_BITS, b >> (32 - ENTRY_BITS) | c << (2 * ENTRY_BITS - 32)]
}

#[inline(always)]
fn unpacked([low, high]: [u32; 2]) -> [u32; 3] {
    const MASK: u32 = (1 << ENTRY_BITS) - 1;
    [low & MASK, (low >> ENTRY_BITS | high << (32 - ENTRY_BITS)) & MASK, high >> (2 * ENTRY_BITS - 32) & MASK]
}

#[inline(always)]
fn split(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

fn shares_of(entries: impl IntoIterator<Item = u32>) -> impl Iterator<Item = (u8, f32)> {
    let used = entries.into_iter().filter(|&entry| weight_of(entry) > 0);
    used.map(|entry| (class_of(entry) as u8, weight_of(entry) as f32 / WHOLE as f32))
}

/// The classes of one sample, heaviest first. Their weights sum to [`WHOLE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mix([u32; 4]);

impl Mix {
    pub(crate) fn hard(class: u8) -> Self {
        Self([entry(class.into(), WHOLE), 0, 0, 0])
    }

    /// From a sample of `paint` and one of `weights`.
    #[inline(always)]
    pub(crate) fn new(class: u8, weights: u64) -> Self {
        Self::from_halves(class, split(weights))
    }

    /// As [`Self::new`], with the low half of the weights and then the high. Twice as many of those fit a vector.
    #[inline(always)]
    pub(crate) fn from_halves(class: u8, halves: [u32; 2]) -> Self {
        let [second, third, fourth] = unpacked(halves);
        let rest = WHOLE.saturating_sub(weight_of(second) + weight_of(third) + weight_of(fourth));
        Self([rest << 8 | u32::from(class), second, third, fourth])
    }

    /// The heaviest class.
    #[inline(always)]
    pub(crate) fn class(self) -> u8 {
        class_of(self.0[0]) as u8
    }

    /// The other classes, as `weights` holds them.
    #[inline(always)]
    pub(crate) fn weights(self) -> u64 {
        PartialPaint::of([self.0[1], self.0[2], self.0[3]]).0
    }

    #[inline(always)]
    pub(crate) fn halves(self) -> [u32; 2] {
        packed([self.0[1], self.0[2], self.0[3]])
    }

    pub(crate) fn is_hard(self) -> bool {
        self.0[1] == 0
    }

    /// How much more of it the heaviest class has than the next.
    pub(crate) fn lead(self) -> f32 {
        weight_of(self.0[0]).saturating_sub(weight_of(self.0[1])) as f32 / WHOLE as f32
    }

    /// Each class with its share, heaviest first.
    pub(crate) fn shares(self) -> impl Iterator<Item = (u8, f32)> {
        shares_of(self.0)
    }

    #[inline(always)]
    pub(crate) fn share(self, class: u8) -> f32 {
        let own = self.0.map(|entry| if class_of(entry) == u32::from(class) { weight_of(entry) } else { 0 });
        (own[0] + own[1] + own[2] + own[3]) as f32 / WHOLE as f32
    }

    /// Each class with its share in 255ths. They sum to exactly 255.
    pub(crate) fn bytes(self) -> [(u8, u8); 4] {
        let mut before = 0;
        self.0.map(|entry| {
            let after = before + weight_of(entry);
            let byte = (after + 8) / 16 - (before + 8) / 16;
            before = after;
            (class_of(entry) as u8, byte as u8)
        })
    }

    /// Takes a class's share `a` to `a + (1 - a) x amount`, and shrinks the others in proportion. If there are four
    /// others, the lightest makes room. An amount that is less than that one's share wears it down first, so that a
    /// faint dab makes a faint change.
    ///
    /// It has no branch, so that a loop over it becomes vector code.
    #[inline(always)]
    pub(crate) fn painted(self, class: u8, amount: f32) -> Self {
        let class = u32::from(class);
        let [first, second, third, fourth] = self.0;
        let is_first = class_of(first) == class;
        let is_in_two = is_first | (class_of(second) == class);
        let is_in_three = is_in_two | (class_of(third) == class);
        let others = [
            if is_first { second } else { first },
            if is_in_two { third } else { second },
            if is_in_three { fourth } else { third },
        ];
        let dropped = if is_in_three | (class_of(fourth) == class) { 0 } else { weight_of(fourth) };
        let excess = 2.0 * amount - dropped as i32 as f32 * (1.0 / WHOLE as f32);
        let class = if excess < 0.0 { class_of(fourth) } else { class };
        let share = if excess < 0.0 {
            -excess
        } else if excess < amount {
            excess
        } else {
            amount
        };
        let kept = (1.0 - share) * (WHOLE as f32 / (WHOLE as i32 - dropped as i32) as f32);
        // Rounding leans down, so that repeated dabs end in hard paint.
        let [a, b, c] = others.map(|other| round_to_u32(weight_of(other) as i32 as f32 * kept - 0.25));
        let painted = sorted([
            entry(class, WHOLE.saturating_sub(a + b + c)),
            entry(class_of(others[0]), a),
            entry(class_of(others[1]), b),
            entry(class_of(others[2]), c),
        ]);
        if amount * WHOLE as f32 >= 2.0 { Self(painted) } else { self }
    }

    /// Takes `amount` of a class's share away, and gives it to the others in proportion. With no other, class 0 shows.
    pub(crate) fn erased(self, class: u8, amount: f32) -> Self {
        let own = self.share(class);
        if own == 0.0 {
            return self;
        } else if self.is_hard() {
            return self.painted(0, amount);
        }
        let left = (own * (1.0 - amount) - 0.25 / WHOLE as f32).max(0.0);
        let changed = |(other, share)| (other, if other == class { left } else { share * (1.0 - left) / (1.0 - own) });
        Shares::from_iter(self.shares().map(changed)).mix()
    }

    /// Gives `amount` of the share of the class `from` to the class `to`.
    pub(crate) fn replaced(self, from: u8, to: u8, amount: f32) -> Self {
        let own = self.share(from);
        if own == 0.0 || amount == 0.0 {
            return self;
        }
        let left = (own * (1.0 - amount) - 0.25 / WHOLE as f32).max(0.0);
        let others = self.shares().filter(|&(class, _)| class != from);
        Shares::from_iter(others.chain([(from, left), (to, own - left)])).mix()
    }

    /// Goes `amount` of the way to another mix.
    pub(crate) fn toward(self, other: Self, amount: f32) -> Self {
        if amount <= 0.0 || self == other {
            return self;
        }
        let mut shares = Shares::default();
        shares.add_mix(self, 1.0 - amount);
        shares.add_mix(other, amount);
        shares.mix()
    }

    /// The mean of the classes' colours, by their shares.
    pub(crate) fn colour(self, colours: &[[f32; 3]]) -> glam::Vec3 {
        self.shares().map(|(class, share)| glam::Vec3::from(colours[usize::from(class)]) * share).sum()
    }
}

/// Rounds a number from -0.5 to 2^22. An `as` cast saturates, which keeps a loop from becoming vector code.
#[inline(always)]
fn round_to_u32(number: f32) -> u32 {
    // From here on, an f32's last bit is worth 1.
    const SHIFT: f32 = 12_582_912.0;
    (number + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits())
}

/// The largest first.
#[inline(always)]
fn sorted([a, b, c, d]: [u32; 4]) -> [u32; 4] {
    let ordered = |x: u32, y: u32| (x.max(y), x.min(y));
    let (a, b) = ordered(a, b);
    let (c, d) = ordered(c, d);
    let (a, c) = ordered(a, c);
    let (b, d) = ordered(b, d);
    let (b, c) = ordered(b, c);
    [a, b, c, d]
}

/// Up to three classes that cover a part of whatever is beneath them. Zero covers nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PartialPaint(pub u64);

impl PartialPaint {
    #[inline(always)]
    fn of(entries: [u32; 3]) -> Self {
        let [low, high] = packed(entries);
        Self(u64::from(high) << 32 | u64::from(low))
    }

    #[inline(always)]
    fn entries(self) -> [u32; 3] {
        unpacked(split(self.0))
    }

    /// Whether a file may hold it.
    pub(crate) fn is_valid(self) -> bool {
        self.0 >> (3 * ENTRY_BITS) == 0 && self.entries().map(weight_of).iter().sum::<u32>() <= WHOLE
    }

    /// With `amount` of a class laid over it.
    pub(crate) fn painted(self, class: u8, amount: f32) -> Self {
        let thinned = shares_of(self.entries()).map(|(other, share)| (other, share * (1.0 - amount)));
        Shares::from_iter(thinned.chain([(class, amount)])).partial()
    }

    /// All of a mix, which hides what is beneath. A fourth class gives its share to the first.
    pub(crate) fn opaque(mix: Mix) -> Self {
        let [first, second, third, fourth] = mix.0;
        Self::of([first + (weight_of(fourth) << 8), second, third])
    }

    pub(crate) fn has(self, class: u8) -> bool {
        shares_of(self.entries()).any(|(own, _)| own == class)
    }

    /// With `amount` of a class's share taken away, so that what is beneath shows.
    pub(crate) fn erased(self, class: u8, amount: f32) -> Self {
        let left = |(own, share): (u8, f32)| (own, if own == class { share * (1.0 - amount) } else { share });
        Shares::from_iter(shares_of(self.entries()).map(left)).partial()
    }

    pub(crate) fn over(self, beneath: Mix) -> Mix {
        if self.0 == 0 {
            return beneath;
        }
        let mut shares = Shares::from_iter(shares_of(self.entries()));
        shares.add_mix(beneath, 1.0 - shares.total());
        shares.mix()
    }

    /// The thinnest paint that makes `beneath` into `wanted`. It is `None` if nothing of `beneath` would show.
    pub(crate) fn between(beneath: Mix, wanted: Mix) -> Option<Self> {
        // Rounding must not pass for paint.
        const SLACK: f32 = 1.5 / WHOLE as f32;
        let showing = |(class, share): (u8, f32)| (wanted.share(class) + SLACK) / share;
        let (limiting, _) = beneath.shares().min_by(|&a, &b| showing(a).total_cmp(&showing(b)))?;
        let shown = (wanted.share(limiting) / beneath.share(limiting)).min(1.0);
        let added = wanted.shares().map(|(class, share)| (class, share - beneath.share(class) * shown));
        (shown > 0.0).then(|| Shares::from_iter(added.filter(|&(_, share)| share > SLACK)).partial())
    }

    /// Its two heaviest classes, each before its share in 255ths. That is enough for ground that is far away.
    pub(crate) fn brief(self) -> [[u8; 2]; 2] {
        let [first, second, _] = self.entries();
        [first, second].map(|entry| [class_of(entry) as u8, (weight_of(entry) / 16) as u8])
    }

    pub(crate) fn from_brief(brief: [[u8; 2]; 2]) -> Self {
        let [first, second] = brief.map(|[class, share]| entry(class.into(), u32::from(share) * 16));
        Self::of([first, second, 0])
    }
}

/// Adds up the shares of classes, on the way to a [`Mix`]. Past 16 classes it keeps the heaviest.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shares {
    entries: [(u8, f32); 16],
    count: usize,
}

impl Shares {
    pub(crate) fn add(&mut self, class: u8, share: f32) {
        if share <= 0.0 {
            return;
        }
        if let Some(known) = self.entries[..self.count].iter_mut().find(|known| known.0 == class) {
            known.1 += share;
        } else if self.count < self.entries.len() {
            self.entries[self.count] = (class, share);
            self.count += 1;
        } else if let Some(lightest) = self.entries.iter_mut().min_by(|a, b| a.1.total_cmp(&b.1))
            && lightest.1 < share
        {
            *lightest = (class, share);
        }
    }

    pub(crate) fn add_mix(&mut self, mix: Mix, scale: f32) {
        for (class, share) in mix.shares() {
            self.add(class, share * scale);
        }
    }

    pub(crate) fn total(&self) -> f32 {
        self.entries[..self.count].iter().map(|entry| entry.1).sum()
    }

    fn heaviest<const N: usize>(mut self) -> [(u8, f32); N] {
        self.entries[..self.count].sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        std::array::from_fn(|index| self.entries[index])
    }

    /// The four heaviest, scaled to make a whole. With none, it is class 0.
    pub(crate) fn mix(self) -> Mix {
        let [(class, most), others @ ..] = self.heaviest::<4>();
        if self.count < 2 {
            return Mix::hard(class);
        }
        let scale = WHOLE as f32 / (most + others.iter().map(|other| other.1).sum::<f32>());
        let [a, b, c] = others.map(|(class, share)| entry(class.into(), round_to_u32(share * scale)));
        Mix(sorted([entry(class.into(), WHOLE - weight_of(a) - weight_of(b) - weight_of(c)), a, b, c]))
    }

    /// The three heaviest, as they are.
    fn partial(self) -> PartialPaint {
        let mut room = WHOLE;
        PartialPaint::of(self.heaviest::<3>().map(|(class, share)| {
            let weight = round_to_u32(share * WHOLE as f32).min(room);
            room -= weight;
            entry(class.into(), weight)
        }))
    }
}

impl FromIterator<(u8, f32)> for Shares {
    fn from_iter<I: IntoIterator<Item = (u8, f32)>>(all: I) -> Self {
        let mut shares = Self::default();
        for (class, share) in all {
            shares.add(class, share);
        }
        shares
    }
}
